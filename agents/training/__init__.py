"""One run from start to end: its plan, its loop and its curves."""
