"""A game of Conquest and its map as compiled code reads them, and the numbers of its actions."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.conquest.odds import TABLE_SIZE, odds_table
from general_env.games.conquest.rules import MAX_CONTINENTS, MAX_SET_VALUES, MAX_TERRITORIES, ConquestRules
from general_env.games.maps.borders import border_fields, fill_borders, neighbours
from general_env.games.maps.chance import Record
from general_env.games.maps.layout import state_type

CARDS = ("infantry", "cavalry", "artillery")

PHASES = (
    *("setup", "trade", "place", "place_count"),
    *("attack", "target", "occupy"),
    *("fortify", "destination", "fortify_count", "over"),
)
SETUP, TRADE, PLACE, PLACE_COUNT, ATTACK, TARGET, OCCUPY, FORTIFY, DESTINATION, FORTIFY_COUNT, OVER = range(len(PHASES))

# Actions. Any number of armies is a sum of a few powers of two.
N_POWERS = 16
DONE, ADD_ALL, ADD_POWER = 0, 1, 2
TRADE_THREE = ADD_POWER + N_POWERS
TRADE_MIXED = TRADE_THREE + len(CARDS)
FIRST_PICK = TRADE_MIXED + 1
PICKS = ("place", "attack_from", "throw", "press_on", "fortify_from", "fortify_to")  # One action per territory.
PLACE_ON, ATTACK_FROM, THROW_AT, PRESS_ON, FORTIFY_FROM, FORTIFY_TO = range(len(PICKS))

STATE = state_type(
    **dict.fromkeys(("mover", "phase", "winner", "turns_left", "sets_traded"), ()),
    **dict.fromkeys(("source", "target", "moved", "conquered", "fortifications_left"), ()),
    **dict.fromkeys(("seat", "reserve", "hand_sizes"), 2),
    hand=(2, len(CARDS)),
    discards=len(CARDS),
    armies=(2, MAX_TERRITORIES),
)

_NUMBERS = (
    *("starting_armies_per_territory", "territories_per_army", "min_reinforcements", "attack_dice", "defence_dice"),
    *("fortifications", "set_step", "must_trade_at", "max_turns"),
)
_WHOLE_FIELDS = state_type(
    **border_fields(MAX_TERRITORIES),
    **dict.fromkeys((*_NUMBERS, "random_setup", "attacker_wins_ties", "chains", "continents", "listed_sets"), ()),
    **dict.fromkeys(("bonus", "continent_size"), MAX_CONTINENTS + 1),  # The last stands for "no continent".
    continent=MAX_TERRITORIES,
    set_values=MAX_SET_VALUES,
    cards=len(CARDS),
)
_BOARD = np.dtype([*_WHOLE_FIELDS.descr, ("odds", np.float32, (TABLE_SIZE, TABLE_SIZE))])


def new_board(rules: ConquestRules) -> np.ndarray:
    boards, own = np.zeros(1, _BOARD), rules.read_map()
    board, continents = boards[0], np.array(own.continent_of_each()) % (MAX_CONTINENTS + 1)
    fill_borders(board, own.borders())
    for name in _NUMBERS:
        board[name] = getattr(rules, name)
    board["random_setup"], board["chains"] = rules.setup == "random", rules.fortify_range == "chain"
    board["attacker_wins_ties"] = rules.ties == "attacker"
    board["continents"], board["listed_sets"] = len(own.continents), len(rules.set_values)
    board["continent"][: len(continents)] = continents
    board["continent_size"] = np.bincount(continents, minlength=MAX_CONTINENTS + 1)
    board["bonus"][: len(own.continents)] = list(own.continents.values())
    board["set_values"][: len(rules.set_values)] = rules.set_values
    board["cards"] = np.bincount(np.arange(len(continents)) % len(CARDS), minlength=len(CARDS))
    board["odds"] = odds_table(rules, TABLE_SIZE - 1, TABLE_SIZE - 1)
    return boards


@compiled
def pick(board: Record, kind: int, territory: int) -> int:
    """The action that picks a territory."""
    return FIRST_PICK + kind * board.places + territory


@compiled
def held_by_continent(game: Record, board: Record, seat: int) -> np.ndarray:
    held = np.zeros(MAX_CONTINENTS + 1, np.int32)
    for territory in range(board.places):
        held[board.continent[territory]] += game.armies[seat, territory] > 0
    return held


@compiled
def income(game: Record, board: Record, seat: int) -> int:
    """A turn's reinforcements, without cards."""
    held = held_by_continent(game, board, seat)
    armies = max(held.sum() // board.territories_per_army, board.min_reinforcements)
    for continent in range(board.continents):
        if held[continent] == board.continent_size[continent]:
            armies += board.bonus[continent]
    return armies


@compiled
def set_value(game: Record, board: Record) -> int:
    """The armies that the next traded set brings."""
    last = min(game.sets_traded, board.listed_sets - 1)
    return board.set_values[last] + (game.sets_traded - last) * board.set_step


@compiled
def movable(game: Record) -> int:
    """The armies that could still be added to the move under way."""
    return game.reserve[game.mover] if game.phase == PLACE_COUNT else game.armies[game.mover, game.source] - 1


@compiled
def can_leave_for(game: Record, board: Record, territory: int, seat: int) -> bool:
    """Whether the mover can spare an army in the territory, and `seat` holds one of its neighbours."""
    if game.armies[game.mover, territory] > 1:
        for other in neighbours(board, territory):
            if game.armies[seat, other]:
                return True
    return False
