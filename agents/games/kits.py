"""Each game's kit, by its id."""

from agents.games.conquest.kit import CONQUEST
from agents.games.dice.kit import DICE
from agents.games.kit import Kit
from agents.games.orders.kit import ORDERS

KITS: dict[str, Kit] = {"General-v0": DICE, "Wuerfelpoker-v0": DICE, "Conquest-v0": CONQUEST, "Orders-v0": ORDERS}
