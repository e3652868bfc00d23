"""A stock Stable-Baselines3 class as one of our algorithms: it keeps its own loop, network and optimiser."""

import functools
import inspect
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pydantic import create_model
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from agents.config.sections import Count, StockConfig
from agents.interop.sb3.policies import PolicyNetwork
from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.agent import NetworkAgent
from agents.learning.algorithm import Algorithm
from agents.learning.envs import Env
from agents.learning.observer import Observer
from agents.learning.rollout import Rollout
from agents.learning.states import WholeState
from general_env.errors import UserError, quoted
from general_env.plugins import blamed
from general_env.settings.values import Real, Whole

_OURS_TO_SET = ("seed", "verbose", "device", "stats_window_size", "optimize_memory_usage")
_TYPES = {bool: bool, int: Whole, float: Real}
_COUNTS = ("_n_calls", "_n_updates", "exploration_rate")


def algorithm_of_stock(stock: Any) -> type[Algorithm]:
    """`stock` is a class, or a `partial` of one."""
    own = {"kind": getattr(stock, "func", stock), "keywords": getattr(stock, "keywords", {})}
    return type("Stock", (Stock,), {"Settings": _section_for(stock), **own})


class Stock(Algorithm):
    """Calls the stock `learn` for one update at a time. Its rewards are unscaled."""

    kind: ClassVar[type[BaseAlgorithm]]
    keywords: ClassVar[dict[str, Any]]
    network: PolicyNetwork

    def make_network(self) -> PolicyNetwork:
        """The policy alone, as the class would build it."""
        model = self._construct(None, _init_setup_model=False)
        model._setup_lr_schedule()
        given = self.encoder.space, spaces.Discrete(self.game.n_actions), model.lr_schedule
        return PolicyNetwork(model.policy_class(*given, **model.policy_kwargs))

    def make_agent(self) -> NetworkAgent:
        return NetworkAgent(self.game, self.network, self.encoder, self.network.has_q_values, algorithm=self)

    def make_model(self, env: GameVecEnv, most_rows: int | None = None) -> BaseAlgorithm:
        """The whole model. The network goes over to its policy, and keeps its weights."""
        shape = self.config.shape
        smaller = {shape.kept_key: min(getattr(self.settings, shape.kept_key), most_rows)} if most_rows else {}
        model = self._construct(env, **smaller)
        model.policy.load_state_dict(self.network.policy.state_dict())
        self.network.policy = model.policy
        return model

    def start(self, env: Env) -> WholeState:
        self.model: Any = self.make_model(GameVecEnv(env, self.encoder.space))
        self.model.set_logger(Logger(None, []))
        self.loop = _LoopState(self.model)
        return WholeState(self, self.device, skip=vars(self).keys() - {"loop"} | {"optimizer"})

    def advance(self, env: Env, observer: Observer) -> None:
        model = self.model
        model.num_timesteps, model.stage, model._last_obs = (
            self.steps,
            self.config.stage_at(self.steps),
            env.observations,
        )
        model._last_episode_starts = np.zeros(len(env.players), bool)
        callback = getattr(observer, "inside_stock_loop", None)
        model.learn(self.config.steps_per_update, callback, log_interval=None, reset_num_timesteps=False)
        for tag, value in model.logger.name_to_value.items():
            if tag.startswith(("train/", "rollout/")) and isinstance(value, float | int | np.number):
                self.record(tag, float(value))

    def update(self, rollout: Rollout) -> None:
        raise NotImplementedError("a stock class collects its own rollouts")

    def _construct(self, env: GameVecEnv | None, **more: Any) -> Any:
        network, policy = self.config.network, self.parts.one("policy")
        keywords: dict[str, Any] = self.keywords | dict(self.settings) | {"device": self.device} | more
        layers = {} if policy else {"net_arch": [network.width] * network.depth}
        keywords["policy_kwargs"] = layers | (keywords.get("policy_kwargs") or {})
        keywords["seed"] = None if env is None else self.config.seed
        try:
            return _with_our_schedule(self.kind)(policy.kind if policy else "MlpPolicy", env, **keywords)
        except Exception as error:
            raise blamed(f"the algo '{self.config.algo}' cannot be built", error) from error


class _LoopState:
    """What a stock loop keeps beside its weights and its optimiser."""

    def __init__(self, model: Any) -> None:
        self._model, self._buffer = model, getattr(model, "replay_buffer", None)

    def state_dict(self) -> dict[str, Any]:
        model, buffer = self._model, self._buffer
        state = {name: getattr(model, name) for name in _COUNTS if hasattr(model, name)}
        state["action_space"] = model.action_space.np_random.bit_generator.state
        if buffer is not None:
            state |= {
                name: rows[: buffer.size()] for name, rows in vars(buffer).items() if isinstance(rows, np.ndarray)
            }
            state |= {"pos": buffer.pos, "full": buffer.full}
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._model.action_space.np_random.bit_generator.state = state.pop("action_space")
        for name, value in state.items():
            if isinstance(value, np.ndarray):
                getattr(self._buffer, name)[: len(value)] = value
            else:
                setattr(self._model if name in _COUNTS else self._buffer, name, value)


class _OurSchedule(BaseAlgorithm):
    """Runs the schedules over a whole stage of the run, where each call of `learn` would run them anew."""

    stage: tuple[int, int] | None = None  # Its first and last step.

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        start, end = self.stage or (0, total_timesteps)
        self._current_progress_remaining = max(0.0, (end - num_timesteps) / (end - start))

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "stage"]


@functools.cache
def _with_our_schedule(kind: type) -> type:
    return type(kind.__name__, (_OurSchedule, kind), {})


def _section_for(stock: Any) -> type[StockConfig]:
    """Its config section: the numbers and switches that the class takes, with the defaults that a `partial` leaves."""
    kind = getattr(stock, "func", stock)
    if (
        not (isinstance(kind, type) and issubclass(kind, OnPolicyAlgorithm | OffPolicyAlgorithm))
        or kind is RecurrentPPO
    ):
        raise UserError(f"an algo is an Algorithm, a LearningRule or a stock class without memory, not {quoted(stock)}")
    usual, keys = inspect.signature(kind).parameters, {}
    for name, parameter in inspect.signature(stock).parameters.items():
        default = parameter.default
        if type(default) in _TYPES and not name.startswith("_") and name not in _OURS_TO_SET:
            is_real = "float" in str(usual[name].annotation)
            key_type = Real if is_real else _TYPES[type(default)]
            keys[name] = (Count if name in ("n_steps", "train_freq") else key_type, default)
    return create_model(f"{kind.__name__}Config", __base__=StockConfig, **keys)  # type: ignore[call-overload]
