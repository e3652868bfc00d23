-- Version 2 adds what a shared table needs. A seat may now also be {"name", "open"}, or one that a person has left:
-- {"name", "agent", "stand_in", "left": their player, "resigned"}.

CREATE TABLE links (
    token TEXT PRIMARY KEY,
    role TEXT NOT NULL, -- host, invited or guest
    player INTEGER UNIQUE REFERENCES players, -- a guest's
    revoked INTEGER NOT NULL DEFAULT 0
);

-- the guest's player, if a guest started it
ALTER TABLE games ADD founder INTEGER;
-- whether its people allow each other hints
ALTER TABLE games ADD hints_agreed INTEGER NOT NULL DEFAULT 0;
-- it ended while the coach counted in points
ALTER TABLE games ADD judged_in_points INTEGER NOT NULL DEFAULT 0;

-- A seat that changed hands has a result with neither a player nor an agent, unless its person resigned.
ALTER TABLE results ADD resigned INTEGER NOT NULL DEFAULT 0;
-- It stays when that player is removed.
ALTER TABLE results ADD person INTEGER NOT NULL DEFAULT 0;
UPDATE results SET person = player IS NOT NULL;
