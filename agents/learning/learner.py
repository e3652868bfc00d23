"""A model in training: it advances one update at a time, and can be saved and restored between any two."""

import math
import numbers
import random
import time
from collections import deque
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from agents.learning.callbacks import OneTraining
from agents.learning.mixed_env import MixedVecEnv
from agents.learning.models import Model, build_env, build_model, build_player, choose_device, choose_precision
from agents.learning.network_agent import NetworkAgent
from agents.learning.past_selves import PastSelves
from agents.learning.sb3_env import GameVecEnv
from agents.runs.config import PAST, Config
from agents.runs.custom_code import CustomCode
from agents.system.errors import RunError
from general_env.game import Game

_NEVER: Any = None  # Passed as `log_interval`, since the run does its own logging.


class Learner:
    def __init__(self, config: Config, custom: CustomCode, opponent: object) -> None:
        self.config, self.game = config, config.env.game()
        self._past = PastSelves(config, self.game, custom) if PAST in config.env.opponents else None
        others = self._with_past_selves(opponent)

        def env_for(game: Game, games: int) -> GameVecEnv:
            return build_env(config, game, custom, games, others)

        self.env = MixedVecEnv(config, env_for) if config.env.mix else env_for(self.game, config.env.num_envs)
        self.model = build_model(config, self.game, self.env, custom, seed=config.seed, device=choose_device(config))
        self.model.set_logger(Logger(None, []))
        if self._past:
            self._past.follow(self.model)
        self.model._setup_learn(0)  # Deals the first games.
        self.precision = choose_precision(config, self.model.device)
        sweepable = config.sweepable_in(self.game)
        player = self._on_the_held_out_map(custom) if config.env.mix else self.model
        self.agent = NetworkAgent(self.game, self.game, player, custom.encoder(config, self.game), sweepable=sweepable)
        self._follow_the_maps()
        self.seconds = 0.0
        # One for all calls: a new one would hold each rollout's arrays in a cycle, which is collected late.
        self._callback = OneTraining(custom, config.total_steps) if custom.callbacks else ConvertCallback(None)
        self._warm_up()

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def finished(self) -> bool:
        return self.steps >= self.config.total_steps

    @property
    def is_asked_to_stop(self) -> bool:
        return getattr(self._callback, "asks_to_stop", False)

    def end(self) -> None:
        if isinstance(self._callback, OneTraining):
            self._callback.end()

    def advance(self) -> None:
        """Play one rollout, and learn from it."""
        started = time.perf_counter()
        self.model.stage = self._stage()
        if self._past:
            self._past.follow(self.model)
        if isinstance(self.env, MixedVecEnv) and self.env.change_maps(np.asarray(self.model._last_obs)):
            self._follow_the_maps()
        try:
            # A cache would keep the weights from before an update.
            with torch.autocast(
                self.model.device.type, torch.bfloat16, self.precision == "bfloat16", cache_enabled=False
            ):
                self.model.learn(self.config.steps_per_update, self._callback, _NEVER, reset_num_timesteps=False)
        except ValueError as error:
            if "nan" in str(error).lower():  # Stock distributions refuse NaN before there is a loss.
                raise self._diverged() from error
            raise
        self.seconds += time.perf_counter() - started
        loss = self.model.logger.name_to_value.get("train/loss", 0)
        if not math.isfinite(loss + sum(float(p.detach().sum()) for p in self.model.policy.parameters())):
            raise self._diverged()

    def metrics(self) -> dict[str, float]:
        """The last update's numbers, under Stable-Baselines3's usual tags."""
        logged = self.model.logger.name_to_value.items()
        metrics = {tag: float(value) for tag, value in logged if isinstance(value, numbers.Real)}
        if episodes := self.model.ep_info_buffer:
            metrics["rollout/ep_rew_mean"] = float(np.mean([episode["r"] for episode in episodes]))
            metrics["rollout/ep_len_mean"] = float(np.mean([episode["l"] for episode in episodes]))
        return metrics | {"time/fps": self.steps / self.seconds, "time/seconds": self.seconds}

    def parameter_names(self) -> list[str]:
        """In the order in which the optimiser numbers them."""
        names = {parameter: name for name, parameter in self.model.policy.named_parameters()}
        parameters = (parameter for group in self.model.policy.optimizer.param_groups for parameter in group["params"])
        return [names.get(parameter, f"unnamed-{place}") for place, parameter in enumerate(parameters)]

    def snapshot(self) -> dict[str, Any]:
        """All that the rest of the run depends on, as arrays and plain data."""
        model, optimizer, names = self.model, self.model.policy.optimizer, self.parameter_names()
        return {
            "steps": self.steps,
            "seconds": self.seconds,
            "updates": model._n_updates,
            "policy": _arrays(model.policy.state_dict()),
            "optimizer": {names[index]: _arrays(state) for index, state in optimizer.state_dict()["state"].items()},
            "algorithm": model.snapshot(),
            "env": self.env.snapshot(),
            "observation": model._last_obs,
            "episodes": [{"r": episode["r"], "l": episode["l"]} for episode in model.ep_info_buffer or ()],
            "generators": _generator_states(model.device),
        } | ({"past": self._past.snapshot()} if self._past else {})

    def restore(self, saved: dict[str, Any]) -> None:
        model, optimizer = self.model, self.model.policy.optimizer
        model.num_timesteps, self.seconds, model._n_updates = saved["steps"], saved["seconds"], saved["updates"]
        model.policy.load_state_dict(_tensors(saved["policy"]))
        states = {self.parameter_names().index(name): _tensors(state) for name, state in saved["optimizer"].items()}
        optimizer.load_state_dict({"state": states, "param_groups": optimizer.state_dict()["param_groups"]})
        model.restore(saved["algorithm"])
        self.env.restore(saved["env"])
        self._follow_the_maps()
        if self._past:
            self._past.restore(saved["past"])
        model._last_obs = saved["observation"]
        model.ep_info_buffer = deque(saved["episodes"], maxlen=model._stats_window_size)
        _restore_generators(saved["generators"], model.device)

    def _follow_the_maps(self) -> None:
        if isinstance(self.env, MixedVecEnv):
            self.model.policy.network.play_on(self.env.games)  # type: ignore[union-attr, operator]

    def _on_the_held_out_map(self, custom: CustomCode) -> Model:
        """A model for the config's own game, whose weights are the very ones that are being trained."""
        player = build_player(self.config, self.game, custom.for_playing())
        player.policy.to(self.model.device).load_state_dict(self.model.policy.state_dict(), assign=True)
        return player

    def _with_past_selves(self, opponent: object) -> object:
        names = opponent if isinstance(opponent, list) else [opponent]
        return [self._past.agents if name == PAST else name for name in names] if self._past else opponent

    def _stage(self) -> tuple[int, int]:
        """The steps at which the current stage began and will end."""
        ends = self.config.stage_ends
        return max((end for end in ends if end <= self.steps), default=0), min(end for end in ends if end > self.steps)

    def _warm_up(self) -> None:
        """Compile the rules and the fast path now, on games of their own, so that `seconds` counts training alone."""
        # Freeing one large block makes glibc reuse memory from then on, and not map each tensor afresh.
        np.empty(30 * 2**20, np.uint8)
        self.model.compile_fast_path(getattr(torch, self.precision))
        rng = np.random.default_rng(0)
        state = self.game.training_starts(2, rng)
        view = self.game.view(state, self.game.seat(state))
        self.game.step(state, self.agent.act(view, self.game.mask(view), rng), rng)
        self.game.returns(state)

    def _diverged(self) -> RunError:
        return RunError(f"the loss turned NaN or infinite at step {self.steps:,}. Try a lower learning rate.")


def _arrays(tensors: dict[str, Any]) -> dict[str, Any]:
    return {name: value.cpu().numpy() if torch.is_tensor(value) else value for name, value in tensors.items()}


def _tensors(arrays: dict[str, Any]) -> dict[str, Any]:
    return {name: torch.tensor(value) if isinstance(value, np.ndarray) else value for name, value in arrays.items()}


def _generator_states(device: torch.device) -> dict[str, Any]:
    states = {
        "python": random.getstate(),
        "numpy": np.random.get_state(legacy=False),
        "torch": torch.get_rng_state().numpy(),
    }
    return states | ({"cuda": torch.cuda.get_rng_state(device).numpy()} if device.type == "cuda" else {})


def _restore_generators(saved: dict[str, Any], device: torch.device) -> None:
    version, words, spare = saved["python"]
    random.setstate((version, tuple(words), spare))
    np.random.set_state(saved["numpy"])
    torch.set_rng_state(torch.tensor(saved["torch"]))
    if device.type == "cuda" and "cuda" in saved:
        torch.cuda.set_rng_state(torch.tensor(saved["cuda"]), device)
