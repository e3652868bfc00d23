"""sb3-contrib's `MaskablePPO` with its default settings on eight single envs, trained for a given time."""

import shutil
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from agents.learning.network_agent import NetworkAgent
from agents.logger import RunLogger
from general_env import make_game
from general_env.observations import encoder_for

_EVALUATIONS = 10


def stock_model(env_id: str, seed: int) -> MaskablePPO:
    envs = make_vec_env(f"general_env:{env_id}", n_envs=8, seed=8 * seed, env_kwargs={"observation": "flat"})
    return MaskablePPO("MlpPolicy", envs, seed=seed, device="cpu")


def train_stock(env_id: str, seed: int, seconds: float, out: Path) -> None:
    torch.set_num_threads(1)
    model, game = stock_model(env_id, seed), make_game(env_id)
    agent = NetworkAgent(game, game, model, encoder_for(game, "flat"))
    shutil.rmtree(unfinished := out.with_name(f".{out.name}"), ignore_errors=True)
    with RunLogger(env_id, out=unfinished, settings={"algo": "stock MaskablePPO", "seed": seed}) as log:
        model.learn(10**12, _Clock(seconds, log, agent))
    unfinished.rename(out)


class _Clock(BaseCallback):
    """Evaluates at even intervals, with the clock stopped, and ends the training when its time is up."""

    def __init__(self, seconds: float, log: RunLogger, agent: NetworkAgent) -> None:
        super().__init__()
        self._seconds, self._log, self._agent = seconds, log, agent
        self._started, self._evaluations = time.perf_counter(), 0

    def _on_step(self) -> bool:
        done = (time.perf_counter() - self._started) / self._seconds
        if done * _EVALUATIONS >= self._evaluations + 1:
            self._evaluations += 1
            paused = time.perf_counter()
            self._log.evaluate(self.num_timesteps, self._agent, final=self._evaluations == _EVALUATIONS)
            self._started += time.perf_counter() - paused
        return self._evaluations < _EVALUATIONS
