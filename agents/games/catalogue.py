"""Each game's kit, by the game's id."""

from agents.games.conquest.adapter import ConquestAdapter, ConquestV1Adapter
from agents.games.dice.kit import DICE
from agents.games.kit import Kit
from agents.games.maps.kit import map_kit
from agents.games.orders.adapter import OrdersAdapter
from agents.system import registry
from general_env.game import Game
from general_env.games.conquest.game import Conquest, ConquestV1
from general_env.games.dice.game import DiceGame
from general_env.games.orders.game import Orders
from general_env.registry import GAMES, add_game

KITS: dict[str, Kit] = {}


def add_kit(kind: type[Game], kit: Kit, origin: registry.Origin | None = None) -> None:
    registry.require_free("game", kind.id, origin)
    add_game(kind)
    registry.add("game", kind.id, kind, origin)
    KITS[kind.id] = kit


_BY_FAMILY = {
    DiceGame: DICE,
    ConquestV1: map_kit(ConquestV1Adapter),
    Conquest: map_kit(ConquestAdapter),
    Orders: map_kit(OrdersAdapter),
}
for _kind in list(GAMES.values()):
    add_kit(_kind, next(kit for family, kit in _BY_FAMILY.items() if issubclass(_kind, family)))
