"""One wide benchmark: each game through each interface, today's code and the last release's taking turns."""
