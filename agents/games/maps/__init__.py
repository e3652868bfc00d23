"""What the games on a map share in playing them: compiled heuristics, and the board at the table."""
