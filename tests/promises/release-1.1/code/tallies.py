"""Counts the dice, for own_parts.py beside it."""

import numpy as np


def faces_of(dice):
    """(games, 6): how many dice show each face."""
    return (dice[:, :, None] == np.arange(1, 7)).sum(axis=1)
