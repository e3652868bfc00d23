"""General and Würfelpoker: one game with two sets of rules."""
