"""Gymnasium and PettingZoo environments for dice games, Conquest and Orders. Importing registers the ids."""

from general_env.aec import aec_env
from general_env.agent import Agent
from general_env.game import Game
from general_env.games.dice.actions import BOXES, hold_action
from general_env.registry import make_game, record_action

__all__ = ["BOXES", "Agent", "Game", "aec_env", "hold_action", "make_game", "record_action"]
