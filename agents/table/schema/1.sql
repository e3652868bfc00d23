-- Version 1 of the table's database. It is released, so a change goes into the next script.
-- Columns marked JSON name their boxes and moves in the game's own words.

CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE
);

CREATE TABLE options (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- a discarded game's is never used again
    env TEXT NOT NULL,
    rules TEXT NOT NULL, -- JSON: all rules in force
    seats TEXT NOT NULL, -- JSON: {"name", "player"} or {"name", "agent"} for each
    position TEXT NOT NULL, -- JSON
    version INTEGER NOT NULL, -- rises with each move, so that a stale one is noticed
    started TEXT NOT NULL, -- UTC
    finished TEXT
);
CREATE INDEX unfinished_games ON games (id) WHERE finished IS NULL;

CREATE TABLE moves (
    game INTEGER NOT NULL REFERENCES games,
    number INTEGER NOT NULL, -- the game's version when it was made
    seat INTEGER NOT NULL,
    position TEXT NOT NULL, -- JSON: before the move
    move TEXT NOT NULL, -- JSON
    thought TEXT NOT NULL, -- JSON: a trained agent's ranking, or null
    PRIMARY KEY (game, number)
);

CREATE TABLE hints (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    PRIMARY KEY (game, seat)
);

CREATE TABLE results (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    player INTEGER REFERENCES players,
    agent TEXT,
    name TEXT NOT NULL,
    score INTEGER NOT NULL,
    won INTEGER NOT NULL,
    points_lost REAL,
    PRIMARY KEY (game, seat)
);
CREATE INDEX results_by_player ON results (player, game);

CREATE TABLE mistakes (
    id INTEGER PRIMARY KEY,
    player INTEGER NOT NULL REFERENCES players,
    game INTEGER NOT NULL,
    number INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    solved INTEGER NOT NULL DEFAULT 0,
    FOREIGN KEY (game, number) REFERENCES moves
);
CREATE INDEX mistakes_to_try ON mistakes (player, solved, tries, id DESC);

CREATE TABLE feats (
    player INTEGER NOT NULL REFERENCES players,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (player, name)
);
