"""Our batch env as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from agents.learning.envs import BatchEnv, Env, Step
from general_env.errors import UserError
from general_env.game import Game
from general_env.vector_env import GameVectorEnv


class GameVecEnv(VecEnv):
    """Its rewards are the mover's, unscaled, and its infos have Stable-Baselines3's usual keys."""

    def __init__(self, env: Env, observation_space: spaces.Space) -> None:
        self.batch, self._start_time = env, time.time()
        actions = env.game.n_actions if isinstance(env, BatchEnv) else env.masks.shape[1]
        super().__init__(len(env.players), observation_space, spaces.Discrete(actions))

    @property
    def game(self) -> Game:
        return self._cores()[0].game

    def reset(self) -> Any:
        if not isinstance(self.batch, BatchEnv):
            raise UserError("the games of a mix or a dataset cannot be reset")
        self.batch.reset(self._seeds[0], _for_the_batch(self._options))
        self._reset_seeds()
        self._reset_options()
        return self.batch.observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        return self.results_of(self.batch.step(self._actions, all_endings=True))

    def results_of(self, step: Step) -> VecEnvStepReturn:
        """The observations, rewards, dones and infos of the step that the batch has just made."""
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        seconds = time.time() - self._start_time
        for row, ending in self.batch.endings.items():
            infos[row] = {
                "TimeLimit.truncated": bool(step.truncated[row]),
                "episode": {"r": float(step.episode_returns[row]), "l": int(step.episode_lengths[row]), "t": seconds},
                "illegal_action": ending.illegal_action,
                "terminal_observation": ending.observation,
            }
        return self.batch.observations, step.rewards[:, 0], step.terminated | step.truncated, infos

    def action_masks(self) -> np.ndarray:
        return self.batch.masks.copy()

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the games are one batch, so {method_name}() cannot be called on each")
        results = self.action_masks() if method_name == "action_masks" else self.get_images()
        return results if indices is None else [results[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        values = [value for core in self._cores() for value in [getattr(core, attr_name)] * core.num_envs]
        return [values[index] if values else None for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise AttributeError(f"the games are one batch, so {attr_name} cannot be set on some")
        for core in self._cores():
            setattr(core, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[np.ndarray | None]:
        return [image for core in self._cores() for image in core.render() or ()]

    def close(self) -> None:
        for env, _ in self.batch.by_game():
            env.wrapped.close()

    def _cores(self) -> list[GameVectorEnv]:
        return [env.core for env, _ in self.batch.by_game()]


def _for_the_batch(options: list[dict[str, Any]]) -> dict[str, Any]:
    """What `set_options` holds for each game, as one reset's options. Given a dict, it holds the same one for all."""
    if all(own is options[0] for own in options):
        return options[0]
    names = {name for own in options for name in own or ()}
    return {name: [(own or {}).get(name) for own in options] for name in names}
