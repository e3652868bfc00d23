"""The exact mean score of a sweepable agent: the solver's sweep, with the agent's choice in place of the best."""

import numpy as np

from agents.games.dice.solver import IS_OPEN, sweep
from general_env.agent import Agent, ask_for_legal
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, N_DICE, OPEN
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HANDS, HOLD_OF_ACTION, N_HANDS


def exact_mean(game: DiceGame, agent: Agent) -> float:
    rng = np.random.default_rng(0)

    def decide(cards: np.ndarray, roll: int, served: bool, holds: np.ndarray | None, records: np.ndarray) -> np.ndarray:
        actions = ask_for_legal(game, agent, _positions(game, cards, roll, served), rng).reshape(len(cards), N_HANDS)
        card, hand = np.ogrid[: len(cards), :N_HANDS]
        recorded = records[card, hand, np.maximum(actions - FIRST_RECORD, 0)]
        if holds is None:
            return recorded
        held = holds[card, HOLD_OF_ACTION[hand, np.minimum(actions, HOLD_ALL)]]
        return np.where(actions < FIRST_RECORD, held, recorded)

    return sweep(game, decide).value


def _positions(game: DiceGame, cards: np.ndarray, roll: int, served: bool) -> View:
    """A view with every hand on each of the cards."""
    games = len(cards) * N_HANDS
    view = {
        "dice": np.tile(np.array(HANDS, np.int32), (len(cards), 1)),
        "roll": np.full((games, 1), roll, np.int32),
        "locked": np.zeros((games, N_DICE), np.int32),
        "scorecard": np.repeat(OPEN * IS_OPEN[cards].astype(np.int32), N_HANDS, axis=0),
    }
    view["locked"][:, 0] = not served
    if game.players > 1:
        view["opponents"] = np.repeat(view["scorecard"][:, np.newaxis], game.players - 1, axis=1)
    return view
