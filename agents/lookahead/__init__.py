"""Dice play by looking ahead: a network values the positions between turns, and each turn is worked out exactly.

All of it plays on arrays, without torch. agents/learning/lookahead.py trains the network.
"""
