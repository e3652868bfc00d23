"""Playing Orders."""
