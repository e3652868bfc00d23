"""From a config to a Stable-Baselines3 model on its environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import stable_baselines3
import torch
from gymnasium.vector import AutoresetMode, VectorEnv

from agents.learning.dqn import DQN
from agents.learning.own_rules import RuleModel
from agents.learning.ppo import PPO
from agents.learning.sb3_env import GameVecEnv
from agents.learning.stock import Stock
from agents.players.batches import global_generators
from agents.runs.config import Config
from agents.runs.custom_code import CustomCode
from agents.runs.folder import playing_weights
from agents.runs.sections import DQNConfig, PPOConfig, RuleConfig, StockConfig
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.plugins import blamed, line_of
from general_env.vector_env import GameVectorEnv

Model = PPO | DQN

_CLASSES: dict[type, Any] = {PPOConfig: PPO, DQNConfig: DQN, RuleConfig: RuleModel, StockConfig: Stock}  # By section.
_GPU_WORTHY_WEIGHTS = 1_000_000  # Below this, moving each batch to a GPU tends to cost more than it saves.


def build_env(config: Config, game: Game, custom: CustomCode, num_envs: int, opponent: object = None) -> GameVecEnv:
    core = GameVectorEnv(
        game.id,
        num_envs=num_envs,
        rules=game.rules.model_dump(),
        players=game.players,
        opponent=opponent,
        exploring_starts=config.env.exploring_starts,
        autoreset_mode=AutoresetMode.SAME_STEP,
    )
    envs = core if custom.wrapper is None else _wrapped(core, custom.wrapper)
    return GameVecEnv(envs, custom.encoder(config, game))


def build_model(
    config: Config, game: Game, env: GameVecEnv, custom: CustomCode, *, seed: int | None, device: str
) -> Model:
    algorithm = next(kind for section, kind in _CLASSES.items() if isinstance(config.settings, section))
    base = algorithm.policy_base
    if custom.policy is not None and not (isinstance(custom.policy, type) and issubclass(custom.policy, base)):
        raise UserError(f"for {config.algo}, policy must be a subclass of {base.__name__}, not {quoted(custom.policy)}")
    rates = {"learning_rate": config.optimizer.learning_rate, "max_grad_norm": config.optimizer.max_grad_norm}
    try:
        return algorithm.build(config, game, env, custom.policy, seed=seed, device=device, **rates)
    except Exception as error:
        if custom.policy is None or isinstance(error, UserError):
            raise
        raise blamed("the policy cannot be built", error) from error


def build_player(config: Config, game: Game, custom: CustomCode) -> Model:
    """A model on the CPU for one game at a time, whose buffers stay small however large training's were."""
    config = config.model_copy(update={config.algo: config.settings.for_playing(config.env.num_envs)})
    with global_generators():  # Building draws weights, which must not disturb a run under way.
        return build_model(config, game, build_env(config, game, custom, 1), custom, seed=None, device="cpu")


def choose_device(config: Config) -> str:
    if config.device == "auto":
        large = config.network.depth * config.network.width**2 >= _GPU_WORTHY_WEIGHTS
        return "cuda" if large and torch.cuda.is_available() else "cpu"
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if (config.device + ":0" if config.device == "cuda" else config.device) not in present:
        raise UserError(
            f"device {quoted(config.device)} is not available here. The choices are: auto, {', '.join(present)}."
        )
    return config.device


def choose_precision(config: Config, device: torch.device) -> str:
    """bfloat16 is faster only where the processor has instructions for it."""
    if config.precision != "auto":
        return config.precision
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return (
        "bfloat16"
        if native and not (config.has_own_policy or config.algorithm.code or config.fits_any_map)
        else "float32"
    )


def load_weights(model: Model, weights: Mapping[str, np.ndarray], source: object) -> None:
    wanted = {name: tuple(value.shape) for name, value in playing_weights(model.policy.state_dict()).items()}
    for name in sorted(wanted.keys() | weights.keys()):
        found = weights[name].shape if name in weights else None
        if found != wanted.get(name):
            raise UserError(
                f"the weights of {source} do not fit this network: '{name}' is {found or 'missing'} there and "
                f"{wanted.get(name, 'missing')} here. The algo, network, observation and policy must be the same"
            )
    model.policy.load_state_dict({name: torch.tensor(value) for name, value in weights.items()}, strict=False)
    if isinstance(model, stable_baselines3.DQN):
        model.q_net_target.load_state_dict(model.q_net.state_dict())


def _wrapped(core: GameVectorEnv, wrapper: Any) -> VectorEnv:
    expected = "wrapper must turn a Gymnasium vector env into another, as a gymnasium.vector.VectorWrapper does"
    try:
        envs = wrapper(core)
    except Exception as error:
        raise blamed(f"{expected}. It raised", error) from error
    if not isinstance(envs, VectorEnv) or envs.unwrapped is not core:
        raise UserError(f"{expected}, not into {quoted(envs)}{line_of(wrapper)}")
    return envs
