"""A run folder's trained agent. The model is rebuilt from the config: nothing is unpickled or imported."""

import numpy as np

from agents.learning.models import build_player, load_weights
from agents.learning.network_agent import NetworkAgent
from agents.learning.probes import require_same_code
from agents.runs.code_records import FOR_PLAYING, require_registered
from agents.runs.config import Config
from agents.runs.custom_code import CustomCode
from agents.runs.fitting import reader_for
from agents.runs.folder import RunFolder
from agents.runs.memory import require_room_for_network
from general_env.errors import UserError
from general_env.game import Game


def load_trained(folder: RunFolder, game: Game, custom: CustomCode, name: str) -> NetworkAgent:
    config = folder.config()
    custom.require(tuple(part for part in config.custom if part != "wrapper"), name, "load_agent")
    require_registered(folder.summary(), name, FOR_PLAYING)
    custom = custom.completed(config, playing=True)
    reader = readable_form(game, config, custom, name)
    require_room_for_network(config)
    require_same_code(folder, custom, name)
    model = build_player(config, reader, custom)
    load_weights(model, folder.weights(), name)
    return NetworkAgent(game, reader, model, custom.encoder(config, reader), sweepable=config.sweepable_in(reader))


def starting_weights(folder: RunFolder, config: Config) -> dict[str, np.ndarray]:
    """A run's weights, for a new run. A network that played alone can go on to play against others, or against more."""
    trained, game, weights = folder.config(), config.env.game(), dict(folder.weights())
    if config.has_own_policy or config.fits_any_map:
        return weights
    was_alone = trained.sweepable_in(trained.env.game())
    sees_more = was_alone or trained.env.observation != config.env.observation
    widens = sees_more and trained.reads_game_features and config.reads_game_features and game.players > 1
    inputs = CustomCode().encoder(config, game).space.shape[0] if widens else 0  # type: ignore[index]
    for name, array in weights.items():
        if name.endswith(".trunk.0.weight"):  # The opponents' features come last, and at first count for nothing.
            weights[name] = np.pad(array, [(0, 0), (0, max(inputs - array.shape[1], 0))])
        elif ".value." in name:
            weights[name] = np.zeros((config.valued_seats, *array.shape[1:]), array.dtype)
            kept = 0 if was_alone and widens else min(len(array), config.valued_seats)  # Points give way to wins.
            weights[name][:kept] = array[:kept]
    return weights


def readable_form(game: Game, config: Config, custom: CustomCode, name: str) -> Game:
    """The game as a network trained under `config` sees it: one trained alone sees the one-player game."""
    trained_on = config.env.game()
    reader = reader_for(config, game)
    if reader is not None and config.fits_any_map:
        return reader
    if reader is None or custom.encoder(config, reader).space.shape != custom.encoder(config, trained_on).space.shape:
        raise UserError(f"{name} was trained on {trained_on}, and cannot read the observations of {game}")
    return reader
