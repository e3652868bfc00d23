"""From stored weights to an agent, or to the first weights of a new run. Nothing is unpickled or imported."""

import functools
from collections.abc import Mapping

import numpy as np

from agents.config.encoding import encoder_of, input_size
from agents.config.memory import require_room_for_network
from agents.config.parts import FOR_PLAYING, Parts
from agents.config.schema import Config
from agents.learning.agent import NetworkAgent
from agents.learning.stored_agent import StoredAgent, mlp_weights
from agents.lookahead.agent import stored_lookahead
from agents.nets.growing import with_more_inputs
from agents.players.batches import global_generators
from agents.runs.code_records import require_registered
from agents.runs.fitting import reader_for
from agents.runs.folder import RunFolder
from agents.runs.same_code import require_same_code
from general_env.agent import Agent
from general_env.errors import UserError
from general_env.game import Game


def load_trained(folder: RunFolder, game: Game, arguments: Parts, name: str) -> Agent:
    """A run's agent for a game. `arguments` are the nameless parts that its user has brought."""
    parts = playing_parts(folder, arguments, name, "load_agent")
    weights, config = folder.weights(), folder.config()
    load = functools.partial(agent_with, weights, config, parts, game, name)
    if not parts.are_ours or config.fits_any_map:
        return load()
    reader = readable_form(game, config, parts, name)
    if config.settings.reads_scorecards:
        return stored_lookahead(weights, config, reader) or load()
    if (arrays := mlp_weights(weights, config, reader)) is None:
        return load()
    agent = StoredAgent(reader, config, arrays, load)
    agent.game = game
    return agent


def playing_parts(folder: RunFolder, arguments: Parts, name: object, function: str) -> Parts:
    """The parts that give a run's weights their meaning. Missing or other code raises a `UserError`."""
    config = folder.config()
    arguments.require_arguments([kind for kind in config.custom if kind in FOR_PLAYING], name, function)
    require_registered(folder.summary(), name, FOR_PLAYING)
    parts = arguments.with_named(config, FOR_PLAYING)
    require_same_code(folder, parts, name)
    return parts


def agent_with(weights: Mapping[str, np.ndarray], config: Config, parts: Parts, game: Game, name: str) -> Agent:
    from agents.learning.playing import agent_of, load_weights, make_player  # Only now, since it imports torch.

    require_room_for_network(config)
    player = make_player(config, parts, readable_form(game, config, parts, name))
    load_weights(player.weights(), weights, name)
    agent = agent_of(player)
    if isinstance(agent, NetworkAgent):
        agent.game = game
    return agent


def readable_form(game: Game, config: Config, parts: Parts, name: object) -> Game:
    """The game as a network trained under `config` sees it: one trained alone sees the one-player game."""
    trained_on, reader = config.env.game(), reader_for(config, game)
    if reader is not None and (config.fits_any_map or config.settings.reads_scorecards):
        return reader
    if reader is None or len({input_size(encoder_of(config, parts, each)) for each in (reader, trained_on)}) > 1:
        raise UserError(f"{name} was trained on {trained_on}, and cannot read the observations of {game}")
    return reader


def starting_weights(folder: RunFolder, config: Config, parts: Parts) -> dict[str, np.ndarray]:
    """A run's weights, for a new run. An MLP that played alone can go on to play against others, or against more."""
    from agents.learning.playing import algorithm_type, weights_of

    trained, game, weights = folder.config(), config.env.game(), folder.weights()
    if config.settings.reads_scorecards and (trained.algo, trained.network) == (
        config.algo,
        config.network,
    ):  # Alone, it has no curves of chances.
        with global_generators(config.seed):
            fresh = weights_of(algorithm_type(config, parts)(config, parts, game).weights())
        return {name: weights.get(name, own) for name, own in fresh.items()}
    if trained.fits_any_map and config.fits_any_map and trained.reads_game_features and config.reads_game_features:
        return _grown_graph(weights, config, parts)
    prefix = algorithm_type(config, parts).network_name
    first_layer, value_head = f"{prefix}.trunk.0.weight", (f"{prefix}.value.weight", f"{prefix}.value.bias")
    if not {first_layer, *value_head} <= weights.keys():
        return weights
    was_alone = trained.sweepable_in(trained.env.game())
    sees_more = was_alone or trained.env.observation != config.env.observation
    widens = sees_more and trained.reads_game_features and config.reads_game_features and game.players > 1
    if widens:  # The opponents' features come last, and at first count for nothing.
        matrix = weights[first_layer]
        added = max(input_size(encoder_of(config, parts, game)) - matrix.shape[1], 0)
        weights[first_layer] = np.pad(matrix, [(0, 0), (0, added)])
    for name in value_head:
        old, weights[name] = weights[name], np.zeros((config.valued_seats, *weights[name].shape[1:]), np.float32)
        kept = 0 if was_alone and widens else min(len(old), config.valued_seats)  # Points give way to wins.
        weights[name][:kept] = old[:kept]
    return weights


def _grown_graph(weights: dict[str, np.ndarray], config: Config, parts: Parts) -> dict[str, np.ndarray]:
    from agents.learning.playing import make_player, weights_of

    game = config.env.game()
    graph, wanted = game.graph(), weights_of(make_player(config, parts, game).weights())
    if graph is None or wanted.keys() != weights.keys():
        return weights
    return with_more_inputs(weights, wanted, graph.fixed.shape[1])
