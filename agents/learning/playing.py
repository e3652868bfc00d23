"""An algorithm that only plays: it has the network and makes the agent, with no env, buffer or optimiser."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from agents.config.parts import Parts
from agents.config.schema import Config
from agents.learning.agent import NetworkAgent
from agents.learning.algorithm import Algorithm, blaming_the_user
from agents.learning.dqn import DQN
from agents.learning.lookahead import Lookahead
from agents.learning.ppo import PPO
from agents.players.batches import global_generators
from agents.runs.folder import playing_weights
from general_env.agent import Agent
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.plugins import line_of

_OURS = {"ppo": PPO, "dqn": DQN, "lookahead": Lookahead}


def algorithm_type(config: Config, parts: Parts) -> type[Algorithm]:
    return parts.one("algo") or _OURS[config.algo]


def make_player(config: Config, parts: Parts, game: Game, device: str = "cpu") -> Algorithm:
    """The run's algorithm for that game, with untrained weights and without its `setup`."""
    with global_generators():  # Building draws weights, which must not disturb a run under way.
        player = algorithm_type(config, parts)(config, parts, game, device)
    player.base_network.eval()
    return player


def agent_of(player: Algorithm) -> Agent:
    with blaming_the_user("make_agent failed, and it runs without setup"):
        agent = player.make_agent()
    if not isinstance(agent, Agent):
        raise UserError(f"make_agent must give an Agent, not {quoted(agent)}{line_of(player.make_agent)}")
    if isinstance(agent, NetworkAgent):
        agent.sweepable = player.config.sweepable_in(player.game)
        agent.is_thread_safe = player.parts.are_ours
    return agent


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: weight.numpy(force=True) for name, weight in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Mapping[str, np.ndarray], source: object) -> None:
    """Copy a run's playing weights into a module, or raise a `UserError` that names the first that does not fit."""
    wanted = {name: tuple(value.shape) for name, value in playing_weights(module.state_dict()).items()}
    for name in sorted(wanted.keys() | weights.keys()):
        found = weights[name].shape if name in weights else None
        if found != wanted.get(name):
            raise UserError(
                f"the weights of {source} do not fit this network: '{name}' is {found or 'missing'} there and "
                f"{wanted.get(name, 'missing')} here. The algo, network, observation and policy must be the same"
            )
    # A Stable-Baselines3 policy holds its own target network, which starts as a copy.
    targets = {name.replace("q_net.", "q_net_target.", 1): value for name, value in weights.items()}
    module.load_state_dict({name: torch.tensor(value) for name, value in {**targets, **weights}.items()}, strict=False)
