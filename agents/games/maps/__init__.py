"""What the games on a map share in playing them: compiled heuristics, and the adapters for the page and terminal."""
