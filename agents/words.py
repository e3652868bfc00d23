"""Games in plain English, for language models: the rules and a position as text, and the reading of a typed move."""

import functools
from collections.abc import Mapping
from typing import Any

from agents.games.catalogue import KITS
from agents.games.texts import Texts
from agents.games.typed_moves import TypedMoves
from agents.games.typos import folded
from general_env.agent import checked_view
from general_env.errors import UserError, quoted
from general_env.game import Game, Position, batch_of_one, row

__all__ = ["position_text", "read_move", "rules_text"]

_LONGEST_MOVE = 200


def rules_text(game: Game) -> str:
    """The rules in force, house rules and the map included. It does not name the game."""
    players = "You play alone." if game.players == 1 else f"There are {game.players} players."
    return "\n".join([players, *_typed_moves(game).rules_lines()])


def position_text(game: Game, observation: Mapping[str, Any]) -> str:
    """One dict observation, followed by its legal moves in words that `read_move` takes."""
    position = _position(game, observation)
    return "\n".join([game.text(position), "Legal moves:", *_typed_moves(game).legal_names(position)])


def read_move(game: Game, observation: Mapping[str, Any], typed: str) -> int:
    """The action that the words mean. If they are unclear or the move is illegal, a `ValueError` says so."""
    position = _position(game, observation)
    action = _typed_moves(game).meant(position, folded(typed)) if len(typed) <= _LONGEST_MOVE else None
    if action is None:
        raise UserError(f"{quoted(typed)} is none of the legal moves")
    if reason := game.legal(batch_of_one(position))[0, action]:
        raise UserError(f"{quoted(typed)} is illegal: {game.reasons[reason]}")
    return action


@functools.lru_cache(maxsize=8)
def _typed_moves(game: Game) -> TypedMoves:
    kit = KITS[game.id]
    assert kit.terminal
    return kit.typed_moves(game, kit.terminal(game, Texts("en"), [""] * game.players))


def _position(game: Game, observation: Mapping[str, Any]) -> Position:
    view, is_single = checked_view(game, observation)
    if not is_single:
        raise UserError("expected the observation of one game, and not a batch")
    return row(view, 0)
