"""Each game's kit, by the game's id."""

from agents.games.conquest.adapter import ConquestAdapter
from agents.games.dice.kit import DICE
from agents.games.kit import Kit
from agents.games.maps.kit import map_kit
from agents.games.orders.adapter import OrdersAdapter

KITS: dict[str, Kit] = {
    "General-v0": DICE,
    "Wuerfelpoker-v0": DICE,
    "Conquest-v0": map_kit(ConquestAdapter),
    "Orders-v0": map_kit(OrdersAdapter),
    "Yahtzee-v0": DICE,
    "Yatzy-v0": DICE,
    "Generala-v0": DICE,
}
