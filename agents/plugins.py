"""Bring your own features, wrapper, policy, callback, algorithm or game, under a name that a config can hold."""

import importlib
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.config.schema import OUR_NAMES, WrittenConfig
from agents.games.catalogue import add_kit
from agents.games.plain.kit import plain_kit
from agents.lookup.own_parts import adapted, require_defaults
from agents.lookup.resolving import agent_for
from agents.scoring.measuring import measure
from agents.system import registry
from agents.system.registry import KINDS, Origin
from agents.system.user_code import note_registration, origin_of
from general_env.contract import check_contract
from general_env.errors import UserError, quoted, unknown
from general_env.games.plain.game import LoopedGame, game_type_for
from general_env.games.plain.rules import Field, PlainGame
from general_env.observations import sample_view
from general_env.plugins import line_of, quoted_line
from general_env.registry import RulesArgument, make_game

if TYPE_CHECKING:
    from agents.learning.algorithm import Algorithm
    from agents.learning.positions import Positions
    from agents.learning.rollout import Rollout
    from agents.learning.rule import LearningRule
    from agents.nets.network import Choice

__all__ = [
    "Algorithm",
    "Choice",
    "Field",
    "LearningRule",
    "PlainGame",
    "Positions",
    "Rollout",
    "check_game",
    "register",
]

_NEED_TORCH = {
    "Algorithm": "agents.learning.algorithm",
    "Choice": "agents.nets.network",
    "LearningRule": "agents.learning.rule",
    "Positions": "agents.learning.positions",
    "Rollout": "agents.learning.rollout",
}


def __getattr__(name: str) -> Any:
    """Imports a name that needs torch only when it is asked for, so that a game of one's own loads quickly."""
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_NEED_TORCH[name]), name)


def register(kind: str, name: str, value: Any) -> None:
    """Give a part of yours a name. docs/research.md says what each kind takes."""
    caller = sys._getframe(1)
    repeat = partial(_add, kind, name, value, origin_of(caller, value))
    try:
        repeat()
    except UserError as error:
        raise UserError(f"{error}{quoted_line(caller.f_code.co_filename, caller.f_lineno)}") from None
    note_registration(caller, repeat)


def check_game(env_id: str, *, rules: RulesArgument = None) -> None:
    """Try a game on seeded random play, with each number of players. A broken promise raises a `ValueError`."""
    first = make_game(env_id, rules=rules)
    for game in (type(first)(first.rules, players) for players in first.player_counts):
        if not isinstance(game, LoopedGame):
            check_contract(game, sys.maxsize)
            continue
        check_contract(game, game.plain.max_moves, can_guess=game.can_guess)
        if game.hides and game.can_guess:
            view, rng = sample_view(game, 100), np.random.default_rng(0)
            if np.array_equal(game.state_from(view, rng), game.state_from(view, rng)):
                raise UserError(f"guess must draw the hidden fields of the state at random{line_of(game.plain.guess)}")  # type: ignore[attr-defined]
        if hasattr(game.plain, "heuristic"):
            measure(game, agent_for("heuristic", game), games=20)


def _add(kind: str, name: str, value: Any, origin: Origin) -> None:
    if kind not in KINDS:
        raise UserError(unknown("kind", kind, KINDS))
    registry.require_free(kind, name, origin, OUR_NAMES.get(kind, ()))
    if not callable(value):
        raise UserError(f"the {kind} {quoted(name)} must be a function or a class, not {quoted(value)}")
    if kind == "game":
        game_type = game_type_for(name, value)
        require_defaults(game_type.rules_type, "Rules")
        game_type(game_type.rules_type())
        add_kit(game_type, plain_kit(game_type), origin)
    elif kind == "algo" and name.lower() in WrittenConfig.model_fields:
        raise UserError(f"an algo's config section has its name, and {quoted(name)} is taken there")
    else:
        registry.add(kind, name, adapted(kind, value), origin)
