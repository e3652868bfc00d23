"""One `VecEnv` for the tables of `env.mix`. Each has an equal share of the games, and one map at a time."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from agents.learning.sb3_env import GameVecEnv
from agents.learning.seats import Handover
from agents.runs.config import Config
from agents.runs.mix import any_of, drawn_game, has_range, is_held_out
from general_env.errors import UserError
from general_env.game import Game
from general_env.observations import sample_view

_GAMES_A_MAP = 1.5  # For each game in play. So most games on a map are finished, and few maps are overlearned.
_SPARE_ROOM = 1.1  # Maps of one size differ a little in their number of features.
_MOST_DRAWS = 100


class MixedVecEnv(GameVecEnv):
    def __init__(self, config: Config, build: Callable[[Game, int], GameVecEnv]) -> None:
        """`build` makes one table's env, from its game and its number of games."""
        self._env, self._build, self._seed, tables = config.env, build, config.seed, config.env.mix
        largest = [drawn_game(config.env, table, max) for table in tables]
        self._inputs, self._n_actions = int(_SPARE_ROOM * max(map(_inputs, largest))), max(g.n_actions for g in largest)
        ends = np.linspace(0, config.env.num_envs, len(tables) + 1).astype(int).tolist()
        self._rows = [slice(start, end) for start, end in itertools.pairwise(ends)]
        self._maps_met, self._ended = [0] * len(tables), [0] * len(tables)
        self._tables = [self._table(number) for number in range(len(tables))]
        observations = spaces.Box(-np.inf, np.inf, (self._inputs + 1,), np.float32)
        VecEnv.__init__(self, config.env.num_envs, observations, spaces.Discrete(self._n_actions))

    @property
    def games(self) -> list[Game]:
        return [table.game for table in self._tables]

    def change_maps(self, observations: np.ndarray) -> bool:
        """Give a new map to each table that has played enough on its own, and put its positions in `observations`."""
        due = [
            number
            for number, table in enumerate(self._tables)
            if self._ended[number] >= _GAMES_A_MAP * table.num_envs and has_range(self._env.mix[number])
        ]
        for number in due:
            self._maps_met[number], self._ended[number] = self._maps_met[number] + 1, 0
            self._tables[number] = self._table(number)
            observations[self._rows[number]] = self._padded(number, self._tables[number].reset())
        return bool(due)

    def reset(self) -> np.ndarray:
        return np.concatenate([self._padded(number, table.reset()) for number, table in enumerate(self._tables)])

    def step_wait(self) -> VecEnvStepReturn:
        return self._step(GameVecEnv.step, self._actions)

    def step_unwatched(self, actions: np.ndarray) -> VecEnvStepReturn:
        return self._step(GameVecEnv.step_unwatched, actions)

    def _step(self, step: Callable[..., Any], actions: np.ndarray) -> VecEnvStepReturn:
        parts, infos = [], []
        for number, (table, rows) in enumerate(zip(self._tables, self._rows, strict=True)):
            vectors, rewards, dones, own = step(table, actions[rows])
            for info in (info for info in own if "terminal_observation" in info):
                (info["terminal_observation"],) = self._padded(number, info["terminal_observation"][np.newaxis])
            parts.append((self._padded(number, vectors), rewards, dones))
            infos += own
            self._ended[number] += int(dones.sum())
        vectors, rewards, dones = map(np.concatenate, zip(*parts, strict=True))
        return vectors, rewards, dones, infos

    def handover(self, valued_seats: int) -> Handover:
        return Handover(*map(np.concatenate, zip(*(one.handover(valued_seats) for one in self._tables), strict=True)))

    def action_masks(self) -> np.ndarray:
        masks = np.zeros((self.num_envs, self._n_actions), bool)
        for table, rows in zip(self._tables, self._rows, strict=True):
            masks[rows, : table.game.n_actions] = table.action_masks()
        return masks

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        values = [value for table in self._tables for value in table.get_attr(attr_name)]
        return [values[index] for index in self._get_indices(indices)]

    def close(self) -> None:
        for table in self._tables:
            table.close()

    def snapshot(self) -> dict[str, Any]:
        tables = {str(number): table.snapshot() for number, table in enumerate(self._tables)}
        return {"tables": tables, "maps_met": list(self._maps_met), "ended": list(self._ended)}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self._maps_met, self._ended = list(saved["maps_met"]), list(saved["ended"])
        self._tables = [self._table(number) for number in range(len(self._tables))]
        for number, table in enumerate(self._tables):
            table.reset()
            table.restore(saved["tables"][str(number)])

    def _table(self, number: int) -> GameVecEnv:
        rng, measured_on = np.random.default_rng([self._seed, number, self._maps_met[number]]), self._env.game()
        for _ in range(_MOST_DRAWS):
            game = drawn_game(self._env, self._env.mix[number], any_of(rng))
            if (
                _inputs(game) <= self._inputs
                and game.n_actions <= self._n_actions
                and not is_held_out(game, measured_on)
            ):
                table = self._build(game, self._rows[number].stop - self._rows[number].start)
                table.seed(int(rng.integers(2**31)))
                return table
        raise UserError(f"table {number + 1} of env.mix has no map but the one on which the curves are measured")

    def _padded(self, number: int, vectors: Any) -> np.ndarray:
        padded = np.zeros((len(vectors), self._inputs + 1), np.float32)
        padded[:, : vectors.shape[1]], padded[:, -1] = vectors, number
        return padded


def _inputs(game: Game) -> int:
    return game.features(sample_view(game)).shape[1]
