"""Games that users write in plain Python, one game at a time."""
