"""An opponent that errs as new players do. Its moves are never absurd, only short-sighted."""

import numpy as np

from agents.games.dice.baselines import Greedy
from general_env.agent import Agent, best_legal
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, N_DICE, N_FACES
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import hands_of

_GOOD_ENOUGH = 8  # An offer of this many points tempts the beginner to stop early.
_HABITS = {"settles": 0.3, "clings to high dice": 0.3, "chases its pair": 0.3}  # Else it plays as `Greedy` does.


class Beginner(Agent):
    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._scores, self._thoughtful = np.tile(game.score_table[0], game.columns), Greedy(game)
        self._prizes = [box.is_prize or box.plus > 0 for box in game.rules.boxes] * game.columns

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        dice, bits = observation["dice"], 1 << np.arange(N_DICE)
        offers = self._scores[hands_of(dice)] * mask[:, FIRST_RECORD:]
        considered, most_points = (
            self._thoughtful.act(observation, mask, rng),
            best_legal(offers, mask[:, FIRST_RECORD:]),
        )
        counts = (dice[:, :, np.newaxis] == dice[:, np.newaxis]).sum(axis=2)
        commonest = np.take_along_axis(dice, (counts * N_FACES + dice).argmax(axis=1, keepdims=True), axis=1)
        by_habit = [
            np.where(offers.max(axis=1) >= _GOOD_ENOUGH, FIRST_RECORD + most_points, considered),
            (dice >= 5) @ bits,  # Holds fives and sixes, whether or not their boxes are open.
            (dice == commonest) @ bits,  # Holds the commonest face, even if that misses a straight.
            considered,
        ]
        habit = rng.choice(len(by_habit), len(dice), p=[*_HABITS.values(), 1 - sum(_HABITS.values())])
        actions = np.choose(habit, by_habit)
        # Even a beginner does not overlook a pattern that the dice already show.
        sensible = mask[np.arange(len(dice)), actions] & ~offers[:, self._prizes].any(axis=1)
        return np.where(sensible, actions, considered)
