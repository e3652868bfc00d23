"""What a game in plain Python gets: its agents, and a table of text and buttons."""
