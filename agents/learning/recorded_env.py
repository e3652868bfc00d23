"""A dataset of recorded games as a batch env, so that an algorithm learns from it as from its own play."""

from typing import NamedTuple

import numpy as np

from agents.learning.envs import Ending, Env, Step
from agents.learning.packing import Saved
from general_env.game import Game, View, view_of
from general_env.observations import Encoder


class Recording(NamedTuple):
    """Episodes laid end to end, with a row for each position. An episode's last position has no move."""

    views: View
    masks: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray  # By this row's move.
    truncated: np.ndarray
    starts: np.ndarray  # The row of each episode's first position.


class RecordedEnv(Env):
    """Each game of the batch follows an episode to its end, and then another, drawn at random."""

    def __init__(self, recording: Recording, game: Game, encoder: Encoder, games: int, seed: int) -> None:
        super().__init__()
        self._recording, self._encode, self._rng = recording, encoder.encode, np.random.default_rng(seed)
        self.players, self.reward_scale = np.full(games, game.players), game.reward_scale
        self._totals = np.cumsum(recording.rewards, dtype=float) - recording.rewards  # Of the rows before each.
        # Starting within their episodes, the games do not all pass through the same round at once.
        has_move = np.ones(len(recording.actions), bool)
        has_move[recording.starts - 1] = False
        self._go_to(self._rng.choice(np.flatnonzero(has_move), games))

    def recorded_actions(self) -> np.ndarray:
        return self._recording.actions[self._rows]

    def snapshot(self) -> Saved:
        return {"rows": self._rows, "rng": self._rng.bit_generator.state}

    def restore(self, saved: Saved) -> None:
        self._rng.bit_generator.state = saved["rng"]
        self._go_to(saved["rows"])

    def _step(self, actions: np.ndarray, all_endings: bool) -> Step:
        recording, rows, next_rows = self._recording, self._rows, self._rows + 1
        terminated, truncated = recording.terminated[rows], recording.truncated[rows]
        starts = recording.starts[np.searchsorted(recording.starts, rows, side="right") - 1]
        returns, lengths = self._totals[next_rows] - self._totals[starts], next_rows - starts
        ended = terminated | truncated
        wanted = np.flatnonzero(ended if all_endings else truncated)
        last = zip(wanted.tolist(), *self._positions(next_rows[wanted]), strict=True) if len(wanted) else ()
        self.endings = {game: Ending(observation, mask, False) for game, observation, mask in last}
        next_rows[ended] = self._rng.choice(recording.starts, int(ended.sum()))
        self._go_to(next_rows)
        return Step(recording.rewards[rows, np.newaxis], terminated, truncated, np.zeros_like(rows), returns, lengths)

    def _go_to(self, rows: np.ndarray) -> None:
        self._rows = rows
        self.observations, self.masks = self._positions(rows)

    def _positions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        view = view_of(self._recording.views, rows)
        return self._encode(view), self._recording.masks[rows]
