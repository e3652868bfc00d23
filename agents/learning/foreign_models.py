"""A user's own Stable-Baselines3 model. Loading one unpickles it, and so runs whatever it holds."""

import json
import zipfile
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

from agents.learning.network_agent import NetworkAgent
from agents.players.batches import global_generators
from general_env.agent import blaming
from general_env.errors import AgentError, UserError
from general_env.game import Game
from general_env.observations import FORMS, encoder_for
from general_env.settings.text import user_path


def load_sb3_model(name: str, game: Game) -> NetworkAgent:
    path = user_path(name.removeprefix("sb3:"))
    if not zipfile.is_zipfile(path):
        raise AgentError(name, f"failed to load: {path} is " + ("no zip file" if path.exists() else "missing"))
    with blaming(name, "failed to load"), global_generators(), torch.random.fork_rng(devices=[]):  # `load` reseeds.
        with zipfile.ZipFile(path) as archive:
            algorithm = _algorithm(json.loads(archive.read("data")))
        model = algorithm.load(path, device="cpu")
    alone = [type(game)(game.rules, 1)] if 1 in game.player_counts else []
    for reader in (game, *alone):
        for form in FORMS:
            encoder = encoder_for(reader, form)
            if _shape(encoder.space) == _shape(model.observation_space) and model.action_space == spaces.Discrete(
                game.n_actions
            ):
                return NetworkAgent(game, reader, model, encoder)
    raise UserError(
        f"{name} reads observations of the shape {_shape(model.observation_space)}, which {game} does not have"
    )


def _algorithm(data: dict[str, Any]) -> Any:
    if "exploration_rate" in data:
        return DQN
    if "clip_range" not in data:
        return A2C
    return (
        MaskablePPO
        if "maskable" in json.dumps([data["policy_class"], data.get("rollout_buffer_class")]).lower()
        else PPO
    )


def _shape(space: spaces.Space) -> Any:
    return {key: part.shape for key, part in space.items()} if isinstance(space, spaces.Dict) else space.shape
