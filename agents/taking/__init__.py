"""Agents and their games, in the formats of other tools."""
