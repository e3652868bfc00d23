"""The adapter for each set of rules. Only the last few are kept, since a map's can be large."""

import json
from functools import lru_cache

from agents.games.adapter import Adapter, Aids, Coach, Refusal
from agents.games.catalogue import KITS
from agents.games.dice.waiting import Workshop
from agents.lookup.lookaheads import is_at_hand, lookahead_for
from general_env.game import Game
from general_env.registry import game_from
from general_env.settings.document import Document

LOOKAHEADS = Workshop(lookahead_for, is_at_hand)


def coach_of(adapter: Adapter) -> Coach:
    if adapter.coach is None:
        raise Refusal("missing", f"{adapter.game.title} has no coach")
    return adapter.coach


def aids_of(adapter: Adapter) -> Aids:
    if adapter.aids is None:
        raise Refusal("missing", f"there are no aids for {adapter.game.title}")
    return adapter.aids


def adapter_for(game: Game) -> Adapter:
    return stored_adapter(game.id, game.rules.model_dump_json(), game.players)


@lru_cache(maxsize=32)
def stored_adapter(env_id: str, rules: str, players: int | None = None) -> Adapter:
    """The adapter for these rules. Equal rules share one object, whichever release stored them."""
    game, kit = game_from(env_id, Document(json.loads(rules)), players), KITS[env_id]
    if (game.rules.model_dump_json(), game.players) != (rules, players):
        return adapter_for(game)
    assert kit.adapter
    return kit.adapter(game, LOOKAHEADS) if kit.looks_ahead else kit.adapter(game)
