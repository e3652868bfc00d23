"""A run's settings, and its folder on disk with that folder's formats. Nothing here imports torch."""
