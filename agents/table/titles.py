"""Telling apart the maps and cards that people have brought, which have no names of their own."""

import contextlib
import functools
import json

from agents.table import saved_games


@functools.lru_cache(maxsize=256)
def basis_of(env_id: str, rules: str) -> str:
    """What house rules leave alone: the game, and its map or its boxes."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):  # They may be damaged.
        in_force = saved_games.stored_adapter(env_id, rules).game.rules.model_dump(mode="json")
        return json.dumps([env_id, in_force.get("map"), in_force.get("boxes")])
    return env_id


class Titles:
    """Numbers the second and later bases that would have one title."""

    def __init__(self) -> None:
        self._bases: dict[str, list[str]] = {}

    def of(self, env_id: str, rules: str) -> str:
        title, basis = saved_games.title_of(env_id, rules, with_map=True), basis_of(env_id, rules)
        if basis not in (met := self._bases.setdefault(title, [])):
            met.append(basis)
        return f"{title} {met.index(basis) + 1}" if met.index(basis) else title
