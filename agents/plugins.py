"""Bring your own features, wrapper, policy, callback, algorithm or game, under a name that a config can hold."""

import sys
from functools import partial
from typing import Any

import numpy as np

from agents.games.catalogue import add_kit
from agents.games.plain.kit import plain_kit
from agents.lookup.resolving import agent_for
from agents.runs import custom_code  # noqa: F401 (it registers our own features)
from agents.runs.config import AlgorithmKind, Config
from agents.runs.learning_rule import LearningRule, Rollout
from agents.runs.sections import RuleConfig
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

__all__ = ["Field", "LearningRule", "PlainGame", "Rollout", "check_game", "register"]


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
    registry.require_free(kind, name, origin)
    if not callable(value):
        raise UserError(f"the {kind} {quoted(name)} must be a function or a class, not {quoted(value)}")
    if kind == "game":
        game_type = game_type_for(name, value)
        _require_defaults(game_type.rules_type, "Rules")
        game_type(game_type.rules_type())
        add_kit(game_type, plain_kit(game_type), origin)
    else:
        registry.add(kind, name, _algorithm(name, value) if kind == "algo" else value, origin)


def _algorithm(name: str, value: Any) -> AlgorithmKind:
    if hasattr(Config, name.lower()) or name.lower() in Config.model_fields:
        raise UserError(f"an algo's config section has its name, and {quoted(name)} is taken there")
    if not (isinstance(value, type) and issubclass(value, LearningRule)):
        from agents.learning.stock import section_for  # Only now, since it imports torch.

        return AlgorithmKind(section_for(value), value)
    if not issubclass(value.Settings, RuleConfig):
        raise UserError("a learning rule's Settings must subclass LearningRule.Settings")
    _require_defaults(value.Settings, "Settings")
    return AlgorithmKind(value.Settings, value)


def _require_defaults(section: Any, name: str) -> None:
    if not hasattr(section, "model_fields"):
        raise UserError(f"{name} must subclass the base class's {name}")
    for key in (key for key, field in section.model_fields.items() if field.is_required()):
        raise UserError(f"{name}.{key} needs a default")
