"""A run's settings. They go one way: reading.py, merging.py, schema.py with contradictions.py, and resolving.py."""
