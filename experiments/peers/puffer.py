"""PufferLib's trainer on our games and network. It needs the `benchmarks` extra."""

import sys
import types
import warnings
from typing import Any

import numba
import numpy as np
import torch
from gymnasium.spaces import Box, flatdim

from agents.config.schema import Config
from agents.nets.categorical import masked
from experiments.peers.peer import Games, Tuning, optimizer_named
from general_env.agent import Agent, best_legal
from general_env.game import View

# Its compiled module loads only with the torch that it was built for. `_advantages` does the one job that it has.
sys.modules["pufferlib._C"] = types.ModuleType("_C")
with warnings.catch_warnings():  # The import turns warnings into errors.
    from pufferlib import pufferl

# It clamps rewards to ±1. So rewards and values shrink by this much, and the value's loss grows to match.
_SHRINK = 0.01

_DEFAULTS = {  # PufferLib 3.0's own, which the wheel leaves out.
    "clip_coef": 0.2,
    "vf_coef": 2.0,
    "vf_clip_coef": 0.2,
    "max_grad_norm": 1.5,
    "adam_beta1": 0.95,
    "adam_beta2": 0.999,
    "adam_eps": 1e-8,
    "vtrace_rho_clip": 1.0,
    "vtrace_c_clip": 1.0,
    "prio_alpha": 0.8,
    "prio_beta0": 0.2,
    "max_minibatch_size": 32768,
    "batch_size": "auto",
    "precision": "float32",
    "torch_deterministic": True,
    "cpu_offload": False,
    "compile": False,
}


class Puffer:
    def __init__(self, config: Config, tuning: Tuning) -> None:
        torch.manual_seed(config.seed)
        optimizer_named(tuning.optimizer)
        games, self._tuning = Games(config, tuning), tuning
        ours: Any = config.settings
        settings: dict[str, Any] = _DEFAULTS | tuning.own
        settings |= {
            "seed": config.seed,
            "device": "cpu",
            "use_rnn": False,
            "optimizer": tuning.optimizer,
            "learning_rate": tuning.learning_rate,
            "gamma": ours.gamma,
            "gae_lambda": tuning.gae_lambda,
            "bptt_horizon": tuning.rollout_steps,  # It learns nothing from each one's last step, so longer is better.
            "minibatch_size": ours.batch_size // tuning.rollout_steps * tuning.rollout_steps,
            "update_epochs": ours.epochs,
            "vf_coef": settings["vf_coef"] / _SHRINK**2,
            "vf_clip_coef": settings["vf_clip_coef"] * _SHRINK,
            "anneal_lr": False,  # `advance` does it, by the clock.
            "total_timesteps": sys.maxsize,
            "checkpoint_interval": sys.maxsize,
        }
        policy = _Policy(games)
        pufferl.compute_puff_advantage = _advantages
        self._trainer = _Quiet(settings, _VecEnv(games), policy)  # Without a logger, it logs nowhere.
        self._trainer.utilization.stop()
        self.agent: Agent = _Greedy(games, policy)

    def advance(self, remaining: float) -> int:
        trainer = self._trainer
        trainer.optimizer.param_groups[0]["lr"] = remaining * self._tuning.learning_rate
        trainer.config["ent_coef"] = remaining * self._tuning.entropy
        if remaining < 1:  # Its replay's weights follow the share of the epochs that are done.
            trainer.total_epochs = trainer.epoch / (1 - remaining)
        trainer.evaluate()  # Its name for playing a rollout.
        trainer.train()
        return trainer.global_step


class _Quiet(pufferl.PuffeRL):
    def print_dashboard(self, clear: bool = False) -> None:
        """Drawing it would only cost time."""


class _VecEnv:
    """PufferLib has no masks, so each observation ends with its own."""

    def __init__(self, games: Games) -> None:
        self._games, self.num_agents, self.single_action_space = games, games.num_envs, games.action_space
        size = flatdim(games.observation_space) + games.game.n_actions
        self.single_observation_space = Box(-np.inf, np.inf, (size,), np.float32)
        self._rows, self._all = np.arange(self.num_agents), np.ones(self.num_agents, bool)

    def async_reset(self, seed: int) -> None:
        self._games.seed(seed)
        self._last = self._games.reset(), np.zeros(self.num_agents, np.float32), ~self._all

    def send(self, actions: np.ndarray) -> None:
        self._last = self._games.step(actions)[:3]

    def recv(self) -> tuple[Any, ...]:
        vectors, rewards, dones = self._last
        assert abs(rewards).max() * _SHRINK <= 1
        observations = np.hstack([vectors, self._games.env_method("action_masks")], dtype=np.float32)
        return observations, _SHRINK * rewards, dones, ~self._all, None, [], self._rows, self._all


class _Policy(torch.nn.Module):
    def __init__(self, games: Games) -> None:
        super().__init__()
        self.network, self._inputs = games.network(), flatdim(games.observation_space)

    def forward(self, observations: torch.Tensor, state: Any) -> tuple[torch.Tensor, torch.Tensor]:
        logits, values = self.network(observations[:, : self._inputs])
        return masked(logits, observations[:, self._inputs :]), _SHRINK * values

    forward_eval = forward


class _Greedy(Agent):
    sweepable = True

    def __init__(self, games: Games, policy: _Policy) -> None:
        super().__init__(games.game)
        self._encode, self._network = games.encoder.encode, policy.network

    @torch.no_grad()
    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return best_legal(self._network(torch.as_tensor(self._encode(observation)))[0].numpy(), mask)


def _advantages(*arguments: Any) -> torch.Tensor:
    """PufferLib's `compute_puff_advantage`, whose fifth argument takes the result."""
    plain: list[Any] = [each.detach().numpy() if torch.is_tensor(each) else each for each in arguments]
    _trace(*plain)
    return arguments[4]


@numba.njit
def _trace(
    values: np.ndarray,
    rewards: np.ndarray,
    ended: np.ndarray,
    ratios: np.ndarray,
    advantages: np.ndarray,
    gamma: float,
    gae_lambda: float,
    rho_clip: float,
    c_clip: float,
) -> None:
    """GAE with V-trace's clipped ratios, on (games, steps). A reward and an ending stand at the step after theirs."""
    for game in range(len(values)):
        later = 0.0
        for step in range(values.shape[1] - 2, -1, -1):
            discount, ratio = gamma * (1 - ended[game, step + 1]), ratios[game, step]
            error = rewards[game, step + 1] + discount * values[game, step + 1] - values[game, step]
            later = min(ratio, rho_clip) * error + min(ratio, c_clip) * gae_lambda * discount * later
            advantages[game, step] = later
