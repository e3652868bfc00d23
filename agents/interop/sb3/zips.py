"""A user's own Stable-Baselines3 model. Loading one unpickles it, and so runs whatever it holds."""

import json
import zipfile
from typing import Any

from gymnasium import spaces
from sb3_contrib import QRDQN, TRPO, MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import json_to_data
from stable_baselines3.dqn.policies import DQNPolicy

from agents.config.parts import FOR_PLAYING, NO_PARTS
from agents.interop.sb3.normalisation import as_in_training
from agents.interop.sb3.pickled import OurPolicy
from agents.interop.sb3.policies import PolicyNetwork
from agents.learning.agent import NetworkAgent
from agents.learning.loading import agent_with
from agents.learning.playing import weights_of
from agents.players.batches import global_generators
from agents.runs.folder import playing_weights
from general_env.agent import Agent, blaming
from general_env.errors import AgentError, UserError
from general_env.game import Game
from general_env.observations import FORMS, Encoder, encoder_for
from general_env.settings.text import user_path

# Playing needs no schedule. They are pickled functions, which need the module and the Python that made them.
_SCHEDULES = {
    "learning_rate": 3e-4,
    "lr_schedule": None,
    "clip_range": 0.2,
    "clip_range_vf": None,
    "exploration_schedule": None,
}
_WRITE_AN_AGENT = "Write an agent of your own that calls the model, and name its FILE.py"


def load_sb3_model(name: str, game: Game) -> Agent:
    path = user_path(name.removeprefix("sb3:"))
    if not path.is_file() and path.with_name(f"{path.name}.zip").is_file():  # As `model.save` names it.
        path = path.with_name(f"{path.name}.zip")
    if not zipfile.is_zipfile(path):
        raise AgentError(name, f"failed to load: {path} is " + ("no zip file" if path.exists() else "missing"))
    with blaming(name, "failed to load"), global_generators():  # `load` reseeds.
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
        skipped = {key: stand_in for key, stand_in in _SCHEDULES.items() if isinstance(data.get(key), dict)}
        model = _algorithm(data, name).load(path, device="cpu", custom_objects=skipped)
    if isinstance(model.policy, OurPolicy):
        return _one_of_ours(model, game, name)
    alone = [type(game)(game.rules, 1)] if 1 in game.player_counts else []
    for reader in (game, *alone):
        for encoder in (encoder_for(reader, form) for form in FORMS):
            same_actions = model.action_space == spaces.Discrete(game.n_actions)
            if same_actions and _shape(encoder.space) == _shape(model.observation_space):
                agent = agent_for_model(model, reader, as_in_training(encoder, reader, model, path, name))
                agent.game = game
                return agent
    raise UserError(
        f"{name} reads observations of the shape {_shape(model.observation_space)} and acts in {model.action_space}, "
        f"which {game} does not offer. If it was trained under a wrapper: {_WRITE_AN_AGENT.lower()}"
    )


def agent_for_model(model: BaseAlgorithm, game: Game, encoder: Encoder) -> NetworkAgent:
    """A stock model as an agent that takes its best legal move."""
    network = PolicyNetwork(model.policy)
    agent = NetworkAgent(game, network, encoder, network.has_q_values)
    agent.model = model
    return agent


def _one_of_ours(model: Any, game: Game, name: str) -> Agent:
    """It was saved from an agent's `.model`, so it knows its config, and plays any game that its run could."""
    config = model.policy.config
    if "features" in config.custom:
        raise AgentError(name, "was trained on features of your own. Load its run folder, and pass features=")
    weights = playing_weights(weights_of(model.policy))
    return agent_with(weights, config, NO_PARTS.with_named(config, FOR_PLAYING), game, name)


def _algorithm(data: dict[str, Any], name: str) -> Any:
    policy = json_to_data(json.dumps({"policy": data["policy_class"]}))["policy"]
    actor_critic = PPO if "clip_range" in data else TRPO if "cg_max_steps" in data else A2C
    known = {
        RecurrentActorCriticPolicy: None,  # An agent keeps nothing between moves.
        MaskableActorCriticPolicy: MaskablePPO,
        ActorCriticPolicy: actor_critic,
        DQNPolicy: DQN,
        QRDQNPolicy: QRDQN,
    }
    if algorithm := next((known[base] for base in policy.__mro__ if base in known), None):
        return algorithm
    kinds = "PPO, MaskablePPO, A2C, TRPO, DQN or QRDQN"
    raise AgentError(name, f"has a {policy.__name__}, and sb3: plays models of {kinds}. {_WRITE_AN_AGENT}")


def _shape(space: spaces.Space) -> Any:
    return {key: part.shape for key, part in space.items()} if isinstance(space, spaces.Dict) else space.shape
