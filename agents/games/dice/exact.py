"""The exact mean score of a way of playing a small card, by a sweep from the last round back to the first."""

from collections.abc import Callable

import numpy as np

from agents.games.dice.small_cards import every_scorecard, records, throw_chances, with_every_hand
from general_env.agent import Agent, ask_for_legal
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, OPEN
from general_env.games.dice.card import summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HOLD_OF_ACTION, N_HOLDS

_CARDS_AT_ONCE = 32  # More would only take more memory.

# Takes positions and the values of their actions, with -inf for an illegal one. Returns the positions' values.
Decide = Callable[[View, np.ndarray], np.ndarray]


def exact_mean(game: DiceGame, agent: Agent) -> float:
    rng = np.random.default_rng(0)
    return _sweep(game, lambda view, values: values[np.arange(len(values)), ask_for_legal(game, agent, view, rng)])


def mean_of_random_play(game: DiceGame) -> float:
    return _sweep(game, lambda view, values: values.mean(axis=1, where=np.isfinite(values)))


def _sweep(game: DiceGame, decide: Decide) -> float:
    scorecards, between_turns = every_scorecard(game), np.zeros(game.summaries)
    for boxes_left in range(1, len(game.boxes) + 1):
        due = scorecards[(scorecards == OPEN).sum(axis=1) == boxes_left]
        for part in np.array_split(due, 1 + len(due) // _CARDS_AT_ONCE):
            between_turns[summaries_of(game.cards, part)] = turns = _turn(game, part, between_turns, decide)
    return float(turns[0])  # The first round has one scorecard.


def _turn(game: DiceGame, scorecards: np.ndarray, later: np.ndarray, decide: Decide) -> np.ndarray:
    summaries, throws = summaries_of(game.cards, scorecards), throw_chances()
    recorded = [
        gains + later[after] for gains, after in (records(game.cards, summaries, each) for each in (False, True))
    ]
    holds = np.full((len(scorecards), N_HOLDS), -np.inf)

    def hands(roll: int, served: bool) -> np.ndarray:
        values = np.concatenate([holds[:, HOLD_OF_ACTION], recorded[served]], axis=2).reshape(-1, game.n_actions)
        values[:, HOLD_ALL:FIRST_RECORD] = -np.inf
        return decide(with_every_hand(game, scorecards, roll, served), values).reshape(len(scorecards), -1)

    for roll in range(game.rules.rolls, 1, -1):
        earlier = hands(roll, False) @ throws.T
        if game.any_full_throw:  # Holding nothing can still give a served hand.
            earlier[:, 0] = hands(roll, True) @ throws[0]
        holds = earlier
    return hands(1, True) @ throws[0]
