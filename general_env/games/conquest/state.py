"""A game of Conquest and its map as compiled code reads them, and the numbers of its actions."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest.map_file import MAX_CONTINENTS, ConquestMap, LargeMap
from general_env.games.conquest.odds import TABLE_SIZE, loss_per_defender, odds_table
from general_env.games.conquest.rules import MAX_PLAYERS, MAX_SET_VALUES, ConquestRules
from general_env.games.maps.borders import border_fields, fill_borders, mark_joined, neighbours
from general_env.games.maps.chance import Record
from general_env.games.maps.layout import state_type

CARDS = ("infantry", "cavalry", "artillery")

PHASES = (
    *("setup", "trade", "place", "place_count"),
    *("attack", "target", "occupy"),
    *("fortify", "destination", "fortify_count", "over", "answer"),
)
SETUP, TRADE, PLACE, PLACE_COUNT, ATTACK, TARGET, OCCUPY, FORTIFY, DESTINATION, FORTIFY_COUNT, OVER, ANSWER = range(12)

# Actions. Any number of armies is a sum of a few powers of two.
N_POWERS = 16
DONE, ADD_ALL, ADD_POWER = 0, 1, 2
TRADE_THREE = ADD_POWER + N_POWERS
TRADE_MIXED = TRADE_THREE + len(CARDS)
FIRST_PICK = TRADE_MIXED + 1
PICKS = ("place", "attack_from", "throw", "press_on", "fortify_from", "fortify_to")  # One action per territory.
PLACE_ON, ATTACK_FROM, THROW_AT, PRESS_ON, FORTIFY_FROM, FORTIFY_TO, PARLEY = range(len(PICKS) + 1)
# After the picks come the words of a parley. `OFFER` is to the next seat, and those after it to the seats after that.
ACCEPT, RENOUNCE, OFFER = range(3)
N_WORDS = OFFER + MAX_PLAYERS - 1

# Each size has a compilation of its own, so that small maps do not pay for the room that large ones need.
_STATES = {
    size: state_type(
        **dict.fromkeys(("mover", "phase", "winner", "turns_left", "sets_traded", "may_parley"), ()),
        **dict.fromkeys(("source", "target", "moved", "conquered", "fortifications_left"), ()),
        **dict.fromkeys(("seat", "reserve", "hand_sizes", "result"), MAX_PLAYERS),
        **dict.fromkeys(("ally", "alliance_turns", "renouncing", "betrayals", "offered", "asking"), MAX_PLAYERS),
        hand=(MAX_PLAYERS, len(CARDS)),
        discards=len(CARDS),
        owner=size,
        armies=size,
    )
    for size in (ConquestMap.most_territories, LargeMap.most_territories)
}

_NUMBERS = (
    *("starting_armies_per_territory", "territories_per_army", "min_reinforcements", "attack_dice", "defence_dice"),
    *("fortifications", "set_step", "must_trade_at", "max_turns"),
    *("starting_extra", "later_seat_armies", "alliances", "alliance_rounds"),
)
_WHOLE_FIELDS = state_type(
    **dict.fromkeys((*_NUMBERS, "random_setup", "attacker_wins_ties", "chains", "draws_at_limit"), ()),
    **dict.fromkeys(("players", "continents", "listed_sets"), ()),
    **dict.fromkeys(("bonus", "continent_size"), MAX_CONTINENTS + 1),  # After the map's own comes "no continent".
    **border_fields(LargeMap.most_territories),
    continent=LargeMap.most_territories,
    set_values=MAX_SET_VALUES,
    cards=len(CARDS),
)
_BOARD = np.dtype(
    [
        *((name, np.float64) for name in ("first_turn_armies", "loss_per_defender")),
        *_WHOLE_FIELDS.descr,
        ("odds", np.float32, (TABLE_SIZE, TABLE_SIZE)),
    ]
)


def state_for(territories: int) -> np.dtype:
    return next(dtype for size, dtype in _STATES.items() if territories <= size)


def new_board(rules: ConquestRules, players: int) -> np.ndarray:
    boards, own, settled = np.zeros(1, _BOARD), rules.read_map(), rules.settled(players)
    board, continents = boards[0], np.array(own.continent_of_each()) % (len(own.continents) + 1)
    fill_borders(board, own.borders())
    for name in (*_NUMBERS, "first_turn_armies"):
        board[name] = settled[name]
    board["random_setup"], board["chains"] = rules.setup == "random", rules.fortify_range == "chain"
    board["attacker_wins_ties"], board["draws_at_limit"] = rules.ties == "attacker", settled["at_limit"] == "draw"
    board["players"], board["continents"], board["listed_sets"] = players, len(own.continents), len(rules.set_values)
    board["continent"][: len(continents)] = continents
    board["continent_size"] = np.bincount(continents, minlength=MAX_CONTINENTS + 1)
    board["bonus"][: len(own.continents)] = list(own.continents.values())
    board["set_values"][: len(rules.set_values)] = rules.set_values
    board["cards"] = np.bincount(np.arange(len(continents)) % len(CARDS), minlength=len(CARDS))
    board["odds"] = odds_table(rules, TABLE_SIZE - 1, TABLE_SIZE - 1)
    board["loss_per_defender"] = loss_per_defender(rules)
    return boards


@compiled
def pick(board: Record, kind: int, territory: int) -> int:
    """The action that picks a territory or, for `PARLEY`, says a word."""
    return FIRST_PICK + kind * board.places + territory


@compiled
def ally_of(game: Record, board: Record, seat: int) -> int:
    """The seat itself, if it has no ally."""
    return (seat + game.ally[seat]) % board.players if game.ally[seat] else wide(seat)


@compiled
def result_of(game: Record, seat: int) -> int:
    """A stored game of `Conquest-v0` has a winner, but no results."""
    return game.result[seat] if game.winner < 0 else 1 if game.winner == seat else -1


@compiled
def standing(game: Record, board: Record) -> int:
    """How many players have not fallen."""
    count = 0
    for seat in range(board.players):
        count += game.result[seat] >= 0
    return count


@compiled
def held_by_continent(game: Record, board: Record) -> np.ndarray:
    """(players, continents + 1): how many territories each seat holds in each."""
    held = np.zeros((board.players, board.continents + 1), np.int32)
    for territory in range(board.places):
        held[game.owner[territory], board.continent[territory]] += 1
    return held


@compiled
def armies_by_seat(game: Record, board: Record) -> np.ndarray:
    """Those that are still to be placed count too."""
    totals = np.zeros(board.players, np.int64)
    for seat in range(board.players):
        totals[seat] = game.reserve[seat]
    for territory in range(board.places):
        totals[game.owner[territory]] += game.armies[territory]
    return totals


@compiled
def income(board: Record, held: np.ndarray) -> int:
    """A turn's reinforcements, without cards, from a seat's row of `held_by_continent`."""
    armies = max(held.sum() // board.territories_per_army, board.min_reinforcements)
    for continent in range(board.continents):
        if held[continent] == board.continent_size[continent]:
            armies += board.bonus[continent]
    return armies


@compiled
def set_value(game: Record, board: Record) -> int:
    """The armies that the next traded set brings."""
    return value_of_set(board, wide(game.sets_traded))


@compiled
def value_of_set(board: Record, earlier_sets: int) -> int:
    last = min(earlier_sets, board.listed_sets - 1)
    return board.set_values[last] + (earlier_sets - last) * board.set_step


@compiled
def movable(game: Record) -> int:
    """The armies that could still be added to the move under way."""
    return game.reserve[game.mover] if game.phase == PLACE_COUNT else game.armies[game.source] - 1


@compiled
def adding(game: Record, armies: int) -> int:
    """The next action towards adding so many armies to the move under way, which takes at least one."""
    armies = max(armies, 1 - game.moved)
    if armies >= movable(game):
        return ADD_ALL
    return ADD_POWER + min(int(np.log2(armies)), N_POWERS - 1) if armies > 0 else DONE


@compiled
def can_spare(game: Record, territory: int) -> bool:
    return game.owner[territory] == game.mover and game.armies[territory] > 1


@compiled
def borders_a_foe(game: Record, board: Record, territory: int, ally: int) -> bool:
    for other in neighbours(board, territory):
        if game.owner[other] != game.mover and game.owner[other] != ally:
            return True
    return False


@compiled
def can_fortify_from(game: Record, board: Record, territory: int, ally: int) -> bool:
    borders_the_ally = False
    for other in neighbours(board, territory):
        if game.owner[other] == game.mover:
            return True
        borders_the_ally |= game.owner[other] == ally
    return borders_the_ally and destinations(game, board, territory).sum() > 0


@compiled
def destinations(game: Record, board: Record, source: int) -> np.ndarray:
    """1 for each territory to which the mover could fortify."""
    ally = ally_of(game, board, wide(game.mover))
    friendly, reached = np.empty(board.places, np.int32), np.zeros(board.places, np.int32)
    for territory in range(board.places):
        friendly[territory] = (game.owner[territory] == game.mover) | (game.owner[territory] == ally)
    if board.chains:
        mark_joined(board, friendly, source, reached)
    for other in neighbours(board, source):
        reached[other] = 1
    for territory in range(board.places):
        reached[territory] &= (game.owner[territory] == game.mover) & (territory != source)
    return reached
