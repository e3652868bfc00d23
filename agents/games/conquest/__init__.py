"""Playing Conquest."""
