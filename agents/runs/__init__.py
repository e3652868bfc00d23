"""A run on disk: its folder, checkpoints and curves, and the upgrades of earlier formats."""
