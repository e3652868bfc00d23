"""Stable-Baselines3 with its default settings on eight single envs, trained for a given time."""

import shutil
import time
import warnings
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from agents.learning.network_agent import NetworkAgent
from agents.logger import RunLogger
from general_env import make_game
from general_env.observations import encoder_for

_ALGORITHMS = {"ppo": MaskablePPO, "dqn": DQN}
_EVALUATIONS = 10


def stock_model(algo: str, env_id: str, seed: int) -> MaskablePPO | DQN:
    envs = make_vec_env(f"general_env:{env_id}", n_envs=8, seed=8 * seed, env_kwargs={"observation": "flat"})
    return _ALGORITHMS[algo]("MlpPolicy", envs, seed=seed, device="cpu")


def train_stock(algo: str, env_id: str, seed: int, seconds: float, out: Path) -> None:
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "(?s).*forfeits the game")  # Stock DQN knows no masks.
    model, game = stock_model(algo, env_id, seed), make_game(env_id)
    agent = NetworkAgent(game, game, model, encoder_for(game, "flat"))  # It is judged on its legal moves alone.
    shutil.rmtree(unfinished := out.with_name(f".{out.name}"), ignore_errors=True)
    with RunLogger(env_id, out=unfinished, settings={"algo": f"stock {algo}", "seed": seed}) as log:
        model.learn(10**12, _Clock(seconds, log, agent))
    unfinished.rename(out)


class _Clock(BaseCallback):
    """Evaluates at even times, which it does not count, and ends the training."""

    def __init__(self, seconds: float, log: RunLogger, agent: NetworkAgent) -> None:
        super().__init__()
        self._seconds, self._log, self._agent = seconds, log, agent
        self._started, self._evaluations = time.perf_counter(), 0

    def _on_step(self) -> bool:
        done = (time.perf_counter() - self._started) / self._seconds
        self.model._total_timesteps = int(self.num_timesteps / done) + 1  # So DQN's exploration follows the clock.
        if done * _EVALUATIONS >= self._evaluations + 1:
            self._evaluations += 1
            paused = time.perf_counter()
            self._log.evaluate(self.num_timesteps, self._agent, final=self._evaluations == _EVALUATIONS)
            self._started += time.perf_counter() - paused
        return self._evaluations < _EVALUATIONS
