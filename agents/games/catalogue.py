"""Each game's kit, by the game's id."""

import functools
from typing import Any, Self

from agents.games.conquest.adapter import ConquestAdapter, ConquestV1Adapter
from agents.games.conquest.wire import ConquestWire
from agents.games.dice.kit import DICE
from agents.games.kit import Kit
from agents.games.maps.kit import map_kit
from agents.games.orders.adapter import OrdersAdapter
from agents.games.orders.wire import OrdersWire
from agents.games.wire import Wire
from agents.system import registry
from agents.system.user_code import UserCode, for_workers
from general_env.game import Game
from general_env.games.conquest.game import Conquest, ConquestV1
from general_env.games.dice.game import DiceGame
from general_env.games.orders.game import Orders
from general_env.registry import GAMES, add_game

KITS: dict[str, Kit] = {}


class _TravellingId(str):
    """The id of a user's game. Pickled, it takes the user's code along, so that a spawned worker knows the game."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (str(self), for_workers())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _arrived(env_id: str, code: UserCode) -> str:
    if env_id not in GAMES:
        code.run()
    return _TravellingId(env_id)


def add_kit(kind: type[Game], kit: Kit, origin: registry.Origin | None = None) -> None:
    registry.require_free("game", kind.id, origin)
    add_game(kind, _TravellingId(kind.id) if origin else None)
    registry.add("game", kind.id, kind, origin)
    KITS[kind.id] = kit


@functools.lru_cache(maxsize=8)
def wire_of(game: Game) -> Wire:
    make = KITS[game.id].wire
    assert make
    return make(game)


_BY_FAMILY = {
    DiceGame: DICE,
    ConquestV1: map_kit(ConquestV1Adapter, ConquestWire),
    Conquest: map_kit(ConquestAdapter, ConquestWire),
    Orders: map_kit(OrdersAdapter, OrdersWire),
}
for _kind in list(GAMES.values()):
    add_kit(_kind, next(kit for family, kit in _BY_FAMILY.items() if issubclass(_kind, family)))
