"""Reports: run folders as tables and plots."""
