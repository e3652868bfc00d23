"""The batched environment for users' own Stable-Baselines3 training."""

from typing import Any

from gymnasium.vector import AutoresetMode

from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.envs import BatchEnv
from general_env.observations import encoder_for
from general_env.vector_env import GameVectorEnv

__all__ = ["make_vec_env"]


def make_vec_env(env_id: str, *, num_envs: int = 1024, observation: str = "features", **keywords: Any) -> GameVecEnv:
    """A Stable-Baselines3 `VecEnv` with action masks. `keywords` are the environment's."""
    core = GameVectorEnv(env_id, num_envs=num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **keywords)
    encoder = encoder_for(core.game, observation)
    return GameVecEnv(BatchEnv(core, encoder), encoder.space)
