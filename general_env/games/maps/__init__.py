"""What the two-player games on a map share: map files, views, chance, cards and drawing."""
