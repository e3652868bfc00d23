"""Measuring agents: scores, intervals and tournaments."""
