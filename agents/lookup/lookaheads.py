"""The agent `lookahead` for any dice game: a shipped one, or else one that trains itself and is cached."""

import functools
import hashlib
import json
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from agents.config.parts import NO_PARTS
from agents.config.reading import bundled_configs, open_changed_config, read_overrides
from agents.config.resolving import resolve
from agents.config.schema import Config
from agents.games.dice.tables import cache_name
from agents.games.kit import LOOKAHEAD
from agents.lookahead.agent import LookaheadAgent, stored_lookahead, stored_shapes
from agents.lookup.names import shipped_folder
from agents.players.batches import global_generators
from agents.runs.folder import RunFolder
from agents.system.cache import cached_floats, has_table
from agents.system.console import notice, progress
from general_env.game import Game
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import DiceRules
from general_env.registry import GAMES
from general_env.settings.idle import as_stored

_unkept: dict[str, np.ndarray] = {}  # The weights that are not in the cache.


def is_at_hand(game: Game) -> bool:
    """Whether the game has a lookahead that needs no training."""
    if not isinstance(game, DiceGame):
        return False
    if _shipped_for(game):
        return True
    recipe = _recipe(type(game), game.rules, game.players)
    return recipe.name in _unkept or has_table(recipe.name, sum(recipe.sizes))


def lookahead_if_at_hand(game: Game) -> LookaheadAgent | None:
    return lookahead_for(game) if is_at_hand(game) else None


def lookahead_for(game: Game, watch: Callable[[float], None] | None = None) -> LookaheadAgent:
    """The game's lookahead. If that has to be trained, `watch` hears what share of the work is done."""
    assert isinstance(game, DiceGame)
    if folder := _shipped_for(game):
        weights, config = folder.weights(), folder.config()
    else:
        recipe = _recipe(type(game), game.rules, game.players)
        weights, config = _own_weights(recipe, watch), recipe.config
    agent = stored_lookahead(weights, config, game)
    assert agent
    return agent


def _shipped_for(game: DiceGame) -> RunFolder | None:
    """The run of the id whose standard rules the game has, under whichever id it is played."""
    for kind in dict.fromkeys([type(game), *GAMES.values()]):
        if issubclass(kind, DiceGame) and _standard_rules(kind).model_dump() == game.rules.model_dump():
            folder = shipped_folder(kind(_standard_rules(kind), game.players), LOOKAHEAD)
            return RunFolder(folder) if folder.is_dir() else None
    return None


@functools.cache
def _standard_rules(kind: type[DiceGame]) -> DiceRules:
    return kind.rules_type()  # type: ignore[call-arg]


class _Recipe(NamedTuple):
    config: Config
    shapes: dict[str, tuple[int, ...]]  # Of the weights.
    name: str  # In the cache.

    @property
    def sizes(self) -> list[int]:
        return [math.prod(shape) for shape in self.shapes.values()]


@functools.lru_cache(maxsize=64)
def _recipe(kind: type[DiceGame], rules: DiceRules, players: int) -> _Recipe:
    game = kind(rules, players)
    changes = {"env.id": game.id, "env.rules": rules.model_dump(mode="json"), "env.players": players, "device": "cpu"}
    with as_stored():
        config = resolve(open_changed_config(bundled_configs()[LOOKAHEAD], read_overrides(changes)))
    shapes, settings = stored_shapes(config, game), config.as_data()
    del settings["env"]["id"], settings["env"]["rules"]  # The same card may be written in several ways.
    digest = hashlib.sha256(json.dumps([settings, shapes]).encode()).hexdigest()[:8]
    return _Recipe(config, shapes, cache_name(f"{LOOKAHEAD}-{digest}", game))


def _own_weights(recipe: _Recipe, watch: Callable[[float], None] | None) -> dict[str, np.ndarray]:
    name, size = recipe.name, sum(recipe.sizes)
    if name not in _unkept and not has_table(name, size):
        _unkept[name] = _train(recipe, watch)  # Not within the cache's lock, for which any solver would then wait.
    flat = cached_floats(name, size, lambda: _unkept[name])
    if has_table(name, size):
        _unkept.pop(name, None)
    parts = np.split(flat, np.cumsum(recipe.sizes)[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(recipe.shapes.items(), parts, strict=True)}


def _train(recipe: _Recipe, watch: Callable[[float], None] | None) -> np.ndarray:
    """All the weights in a row. No run folder is made, and nothing is scored."""
    from agents.learning.playing import weights_of  # Only now, since they import torch.
    from agents.learning.trainer import Trainer

    config, game = recipe.config, recipe.config.env.game()
    notice(f"No {LOOKAHEAD} has learned {game} yet, so one is trained now, and kept for the next time.")
    with global_generators(), threadpool_limits(1), progress("Training", config.total_steps, lasting=False) as report:
        trainer = Trainer(config, NO_PARTS, config.env.opponents)
        while not trainer.finished:
            trainer.advance()
            report(trainer.steps, "")
            if watch:
                watch(trainer.steps / config.total_steps)
    weights = weights_of(trainer.algorithm.weights())
    return np.concatenate([weights[name].ravel() for name in recipe.shapes])
