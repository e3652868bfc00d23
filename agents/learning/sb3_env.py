"""Our batched environment as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from agents.learning.seats import Handover
from general_env.game import Game
from general_env.observations import Encoder, observation_at
from general_env.vector_env import GameVectorEnv


class GameVecEnv(VecEnv):
    """Adapts a vector env, wrapped or not, that has dict observations and resets in the same step."""

    def __init__(self, envs: VectorEnv, encoder: Encoder) -> None:
        assert isinstance(envs.unwrapped, GameVectorEnv)
        self._envs, self._core = envs, envs.unwrapped
        self._encode = encoder.encode
        self._returns, self._lengths = np.zeros(envs.num_envs), np.zeros(envs.num_envs, np.int64)
        self._start_time = time.time()
        super().__init__(envs.num_envs, encoder.space, envs.single_action_space)

    @property
    def game(self) -> Game:
        return self._core.game

    def reset(self) -> Any:
        view, _ = self._envs.reset(seed=self._seeds[0], options=_for_the_batch(self._options))
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return self._encode(view)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        self._movers = self._core.matches.seats.copy()
        view, rewards, terminated, truncated, info = self._envs.step(self._actions)
        self._next_movers = info["seat"].copy()
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if rows := np.flatnonzero(info.get("_final_obs", terminated)).tolist():
            seconds = time.time() - self._start_time
            self._next_movers[rows] = info.get("final_info", info)["seat"][rows]
            for row in rows:
                infos[row] = {
                    "TimeLimit.truncated": bool(truncated[row] and not terminated[row]),
                    "episode": {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": seconds},
                    "illegal_action": bool(info["illegal_action"][row]),
                }
            last = self._encode({key: np.array([info["final_obs"][row][key] for row in rows]) for key in view})
            for index, row in enumerate(rows):
                infos[row]["terminal_observation"] = observation_at(last, index)
            self._returns[rows], self._lengths[rows] = 0, 0
        return self._encode(view), rewards.astype(np.float32), dones, infos

    def step_unwatched(self, actions: np.ndarray) -> VecEnvStepReturn:
        """`step` for a trainer without a callback. It goes straight to the games, and lists infos for endings alone."""
        if self._envs is not self._core or self._core.most_steps:
            return self.step(actions)
        matches, self._movers = self._core.matches, self._core.matches.seats.copy()
        rewards = matches.step(actions)[0][np.arange(self.num_envs), self._movers]
        self._next_movers = matches.seats.copy()
        dones, ended = matches.over.copy(), np.flatnonzero(matches.over)
        self._returns += rewards
        self._lengths += 1
        episodes = zip(self._returns[ended].tolist(), self._lengths[ended].tolist(), strict=True)
        infos = [{"episode": {"r": total, "l": length}} for total, length in episodes]
        if len(ended):
            self._returns[ended], self._lengths[ended] = 0, 0
            matches.deal(ended)
        return self._encode(matches.observe()), rewards.astype(np.float32), dones, infos

    def handover(self, valued_seats: int) -> Handover:
        """Of the last step. The rivals' rewards are the game's own, which no wrapper changes."""
        players = self._core.game.players
        rivals = (self._movers[:, np.newaxis] + np.arange(1, valued_seats)) % players
        rewards = np.take_along_axis(self._core.matches.rewards, rivals, axis=1)
        return Handover((self._next_movers - self._movers) % players, rewards, np.full(self.num_envs, players))

    def action_masks(self) -> np.ndarray:
        return self._core.action_masks()

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the games are one batch, so {method_name}() cannot be called on each")
        results = getattr(self._core, method_name)(*args, **kwargs)
        return results if indices is None else [results[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._core, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise AttributeError(f"the games are one batch, so {attr_name} cannot be set on some")
        setattr(self._core, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[np.ndarray | None]:
        return list(self._core.render() or ())

    def close(self) -> None:
        self._envs.close()

    def snapshot(self) -> dict[str, Any]:
        return {"matches": self._core.matches.snapshot(), "returns": self._returns, "lengths": self._lengths}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self._core.matches.restore(saved["matches"])
        self._returns[:], self._lengths[:] = saved["returns"], saved["lengths"]


def _for_the_batch(options: list[dict[str, Any]]) -> dict[str, Any]:
    """What `set_options` holds for each game, as one reset's options. Given a dict, it holds the same one for all."""
    if all(own is options[0] for own in options):
        return options[0]
    names = {name for own in options for name in own or ()}
    return {name: [(own or {}).get(name) for own in options] for name in names}
