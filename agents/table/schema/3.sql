-- Version 3.

-- for a user's game: the digest of its code when the game began
ALTER TABLE games ADD code TEXT;

-- Each set of rules, with the name that it keeps. upgrades.py fills in what follows for the earlier games.
CREATE TABLE rulebooks (
    id TEXT PRIMARY KEY, -- a digest of the game's id and rules
    env TEXT NOT NULL,
    rules TEXT NOT NULL, -- JSON
    basis TEXT NOT NULL, -- a digest of what house rules leave alone: the game, and its card or map
    name TEXT NOT NULL,
    heading TEXT NOT NULL, -- the name in the routes' titles
    number INTEGER NOT NULL, -- which set of house rules under that name, or 0
    changes TEXT NOT NULL -- JSON: what differs from the standard, by dotted key
);
CREATE INDEX rulebooks_by_name ON rulebooks (name);
ALTER TABLE games ADD rulebook TEXT;
-- the game that followed it
ALTER TABLE games ADD rematch INTEGER;
-- The games' rules can be large, so what lists need is in these indexes.
CREATE INDEX rulebooks_of_games ON games (id, rulebook, founder, finished);
CREATE INDEX rulebook_titles ON rulebooks (id, env, name, heading, number, changes);

-- 1 for the best. Seats that tie share a rank.
ALTER TABLE results ADD rank INTEGER NOT NULL DEFAULT 1;
-- whether an agent finished the game for the person whom it names
ALTER TABLE results ADD handed_over INTEGER NOT NULL DEFAULT 0;
-- for dice: the share of its card that the seat filled
ALTER TABLE results ADD filled REAL;

-- what kind of mistake it was, and its cost in "points" or "chances". They are worked out when first needed.
ALTER TABLE mistakes ADD kind TEXT;
ALTER TABLE mistakes ADD cost REAL;
ALTER TABLE mistakes ADD unit TEXT;

-- a guest whom the host has seated by name, and who has yet to join
ALTER TABLE links ADD awaited INTEGER NOT NULL DEFAULT 0;
