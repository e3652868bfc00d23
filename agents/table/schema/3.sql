-- Version 3.

-- for a user's game: the digest of its code when the game began
ALTER TABLE games ADD code TEXT;
