"""sb3-contrib's `MaskablePPO` with its default settings, on eight single envs."""

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from agents.config.schema import Config
from agents.interop.sb3.zips import agent_for_model
from general_env.agent import Agent
from general_env.observations import encoder_for


class Stock:
    def __init__(self, config: Config) -> None:
        game, seed = config.env.game(), config.seed
        envs = make_vec_env(f"general_env:{game.id}", n_envs=8, seed=8 * seed, env_kwargs={"observation": "flat"})
        self._model = MaskablePPO("MlpPolicy", envs, seed=seed, device="cpu")
        self.agent: Agent = agent_for_model(self._model, game, encoder_for(game, "flat"))

    def advance(self, remaining: float) -> int:
        return self._model.learn(1, reset_num_timesteps=False).num_timesteps
