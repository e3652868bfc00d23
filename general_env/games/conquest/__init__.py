"""Conquest: reinforce, attack with dice, fortify, and take the world."""
