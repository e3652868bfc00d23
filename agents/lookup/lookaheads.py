"""The agent `lookahead` for any dice game: a shipped one, or else one that trains itself and is cached."""

import functools
import hashlib
import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from agents.config.parts import NO_PARTS
from agents.config.reading import open_changed_config, read_overrides
from agents.config.resolving import resolve
from agents.config.schema import Config
from agents.games.dice.tables import cache_name
from agents.games.kit import LOOKAHEAD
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

if TYPE_CHECKING:  # Its kernels take a moment to import, which most commands can do without.
    from agents.lookahead.agent import LookaheadAgent


def is_at_hand(game: Game) -> bool:
    """Whether the game has a lookahead that needs no training."""
    return isinstance(game, DiceGame) and bool(_shipped_for(game) or has_table(*_in_cache(game)))


def lookahead_if_at_hand(game: Game) -> "LookaheadAgent | None":
    return lookahead_for(game) if is_at_hand(game) else None


def lookahead_for(game: Game, watch: Callable[[float], None] | None = None) -> "LookaheadAgent":
    """The game's lookahead. If that has to be trained, `watch` hears what share of the work is done."""
    from agents.lookahead.agent import stored_lookahead

    assert isinstance(game, DiceGame)
    if folder := _shipped_for(game):
        weights, config = folder.weights(), folder.config()
    else:
        config, shapes = _recipe(game), _shapes(game)
        flat = cached_floats(*_in_cache(game), functools.partial(_train, config, watch))
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
        weights = {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}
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


def _recipe(game: DiceGame) -> Config:
    rules = game.rules.model_dump(mode="json")
    changes = {"env.id": game.id, "env.rules": rules, "env.players": game.players, "threads": 1, "device": "cpu"}
    with as_stored():
        return resolve(open_changed_config(LOOKAHEAD, read_overrides(changes)))


def _shapes(game: DiceGame) -> dict[str, tuple[int, ...]]:
    from agents.lookahead.agent import stored_shapes

    return stored_shapes(_recipe(game), game)


def _in_cache(game: DiceGame) -> tuple[str, int]:
    """The name of the weights' table, and its size."""
    recipe = _recipe(game).as_data()
    del recipe["env"]["id"], recipe["env"]["rules"]
    digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:8]
    return cache_name(f"{LOOKAHEAD}-{digest}", game), sum(map(math.prod, _shapes(game).values()))


def _train(config: Config, watch: Callable[[float], None] | None) -> np.ndarray:
    """All the weights in a row. No run folder is made, and nothing is scored."""
    from agents.learning.playing import weights_of  # Only now, since they import torch.
    from agents.learning.trainer import Trainer

    game = config.env.game()
    assert isinstance(game, DiceGame)
    notice(f"No {LOOKAHEAD} has learned {game} yet, so one is trained now, and kept for the next time.")
    with global_generators(), threadpool_limits(1), progress("Training", config.total_steps, lasting=False) as report:
        trainer = Trainer(config, NO_PARTS, config.env.opponents)
        while not trainer.finished:
            trainer.advance()
            report(trainer.steps, "")
            if watch:
                watch(trainer.steps / config.total_steps)
    weights = weights_of(trainer.algorithm.weights())
    return np.concatenate([weights[name].ravel() for name in _shapes(game)])
