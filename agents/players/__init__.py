"""Playing any game: a batch to its end, tree search, and users' own agents."""
