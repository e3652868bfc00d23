"""A stock Stable-Baselines3 class as one of our algorithms: it keeps its own loop, network and optimiser."""

import functools
import inspect
from typing import Any

import numpy as np
from pydantic import create_model
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from agents.runs.config import Config
from agents.runs.sections import Count, StockConfig
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.plugins import blamed
from general_env.settings.values import Real, Whole

_OURS_TO_SET = ("seed", "verbose", "device", "stats_window_size", "optimize_memory_usage")
_TYPES = {bool: bool, int: Whole, float: Real}


def section_for(stock: Any) -> type[StockConfig]:
    """Its config section: the numbers and switches that the class takes, with the defaults that a `partial` leaves."""
    kind = getattr(stock, "func", stock)
    if (
        not (isinstance(kind, type) and issubclass(kind, OnPolicyAlgorithm | OffPolicyAlgorithm))
        or kind is RecurrentPPO
    ):
        raise UserError(f"an algo is a LearningRule or a Stable-Baselines3 class without memory, not {quoted(stock)}")
    usual, keys = inspect.signature(kind).parameters, {}
    for name, parameter in inspect.signature(stock).parameters.items():
        default = parameter.default
        if type(default) in _TYPES and not name.startswith("_") and name not in _OURS_TO_SET:
            is_real = "float" in str(usual[name].annotation)
            keys[name] = (
                Count if name in ("n_steps", "train_freq") else Real if is_real else _TYPES[type(default)],
                default,
            )
    return create_model(f"{kind.__name__}Config", __base__=StockConfig, **keys)  # type: ignore[call-overload]


class Stock(BaseAlgorithm):
    """What the trainer needs of a model, mixed into a stock class."""

    policy_base = object
    stage: tuple[int, int] | None = None

    @classmethod
    def build(
        cls, config: Config, game: Game, env: Any, policy: Any, *, seed: int | None, device: str, **_: Any
    ) -> Any:
        stock, network = config.algorithm.code, config.network
        layers = {} if policy else {"net_arch": [network.width] * network.depth}
        keywords: dict[str, Any] = (
            getattr(stock, "keywords", {}) | dict(config.settings) | {"seed": seed, "device": device}
        )
        keywords["policy_kwargs"] = layers | (keywords.get("policy_kwargs") or {})
        try:
            return _mixed(getattr(stock, "func", stock))(policy or "MlpPolicy", env, **keywords)
        except Exception as error:
            raise blamed(f"the algo '{config.algo}' cannot be built", error) from error

    def begin(self) -> None:
        pass

    def compile_fast_path(self, dtype: Any) -> None:
        pass

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """The trainer calls `learn` for each update, and the schedules run over all of them."""
        start, end = self.stage or (0, total_timesteps)
        self._current_progress_remaining = max(0.0, (end - num_timesteps) / (end - start))

    def snapshot(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("_n_calls", "exploration_rate") if hasattr(self, name)}
        saved: dict[str, Any] = {"counts": counts, "episode_starts": self._last_episode_starts}
        saved["action_space"] = self.action_space.np_random.bit_generator.state
        if (buffer := getattr(self, "replay_buffer", None)) is not None:
            arrays = {
                name: rows[: buffer.size()] for name, rows in vars(buffer).items() if isinstance(rows, np.ndarray)
            }
            saved |= {"replay": arrays, "position": buffer.pos, "full": buffer.full}
        return saved

    def restore(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved["counts"], _last_episode_starts=saved["episode_starts"])
        self.action_space.np_random.bit_generator.state = saved["action_space"]
        if (buffer := getattr(self, "replay_buffer", None)) is not None:
            buffer.pos, buffer.full = saved["position"], saved["full"]
            for name, rows in saved["replay"].items():
                getattr(buffer, name)[: len(rows)] = rows


@functools.cache
def _mixed(kind: type) -> type:
    return type(kind.__name__, (Stock, kind), {})
