"""What is particular to playing each game."""
