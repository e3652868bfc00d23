"""A game of Orders and its map as compiled code reads them, and the numbers of its actions."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.maps.borders import border_fields, fill_borders, steps_from
from general_env.games.maps.chance import Record
from general_env.games.maps.layout import state_type
from general_env.games.orders.map_file import BONUSES, MAX_AREAS, MAX_SPOTS, MAX_ZONES, Deck
from general_env.games.orders.rules import OrdersRules

CARDS = tuple(Deck.model_fields)
HEAVY_GUNS, BLITZ, ASSAULT, AIRLIFT, AMBUSH, DIG_IN, ESCORT = range(len(CARDS))
ARTILLERY, SIGNALS, DEPOT, AIRFIELD, STAFF, BUNKER, AIR_CONTROL = range(len(BONUSES))
ORDERS = ("advance", "paradrop", "barrage", "fly", "bomb", "reinforce", "plan", "take_off")  # The last 3: support.
ADVANCE, PARADROP, BARRAGE, FLY, BOMB, REINFORCE, PLAN, TAKE_OFF = range(len(ORDERS))
TROOPS, PLANES = range(2)

# An order runs through these phases in turn, and skips those in which there is nothing to decide.
PHASES = ("turn", "target", "send", "card", "recall", "place", "ambush", "rethrow", "dig_in", "withdraw", "over")
TURN, TARGET, SEND, CARD, RECALL, PLACE, MAY_AMBUSH, RETHROW, MAY_DIG_IN, WITHDRAW, OVER = range(len(PHASES))

# Actions: these, then one for each spot, then each of the picks for every place.
DONE, PLAY, SPEND = 0, 1, 1 + len(CARDS)
FIRST_SPOT = SPEND + len(CARDS)
PICKS = ("target", "send", "recall", "place")
PICK_TARGET, PICK_SENDER, PICK_RECALL, PICK_PLACE = range(len(PICKS))

_PLACES, _FAR = MAX_AREAS + MAX_ZONES, 99

STATE = state_type(
    **dict.fromkeys(("mover", "phase", "winner", "rounds_left", "initiative", "active", "blitzed"), ()),
    **dict.fromkeys(("spot", "target", "incoming", "to_place", "recalls", "dice", "hits"), ()),
    **dict.fromkeys(("seat", "hand_sizes", "commanders", "standby", "signals", "passed"), 2),
    hand=(2, len(CARDS)),
    discards=len(CARDS),
    reserve=(2, 2),
    support_used=(2, 3),
    bonuses=(2, len(BONUSES)),
    pieces=(2, _PLACES),
    supply=(2, _PLACES),
    area_bonus=MAX_AREAS,
    spots=(2, MAX_SPOTS),
)

_NUMBERS = (
    *("rounds", "commanders", "standby", "troops", "planes", "stack_limit"),
    *("paradrop_troops", "barrage_dice", "barrage_range", "defence_dice", "air_cover_dice"),
)
_BOARD = state_type(
    **border_fields(_PLACES),
    **dict.fromkeys((*_NUMBERS, "areas", "spots", "token_count"), ()),
    **dict.fromkeys(("stars", "printed", "slot", "no_drop", "zone"), MAX_AREAS),
    **dict.fromkeys(("spot_order", "spot_place", "spot_seat", "spot_initiative"), MAX_SPOTS),
    **dict.fromkeys(("cards", "card_effect"), len(CARDS)),
    **dict.fromkeys(("tokens", "bonus_effect"), len(BONUSES)),
    spot_amount=(MAX_SPOTS, 2),
    home=(2, 2),  # By seat, for troops and for planes.
    starting=(2, _PLACES),
    distance=(_PLACES, _PLACES),
)


def new_board(rules: OrdersRules) -> np.ndarray:
    boards, own = np.zeros(1, _BOARD), rules.read_map()
    board, areas, spots, borders = boards[0], own.areas.values(), own.all_spots(), own.borders()
    zones, effects = own.zone_of_each(), dict(rules.effects)
    fill_borders(board, borders)
    for name in _NUMBERS:
        board[name] = getattr(rules, name)
    board["areas"], board["spots"], board["token_count"] = len(areas), len(spots), len(own.tokens)
    board["planes"] *= bool(own.zones)
    lists = {
        "stars": [area.stars for area in areas],
        "printed": [BONUSES.index(area.bonus) if area.bonus in BONUSES else -1 for area in areas],
        "slot": [area.bonus == "slot" for area in areas],
        "no_drop": [area.no_drop for area in areas],
        "zone": zones,
        "spot_order": [ORDERS.index(spot.action) for spot in spots],
        "spot_place": [spot.place for spot in spots],
        "spot_seat": [spot.seat for spot in spots],
        "spot_initiative": [spot.initiative for spot in spots],
        "spot_amount": [spot.amounts for spot in spots],
        "cards": [copies for _, copies in own.cards],
        "card_effect": [effects[card] for card in CARDS],
        "tokens": [BONUSES.index(token) for token in own.tokens],
        "bonus_effect": [effects.get(bonus, 1) for bonus in BONUSES],
        "home": [(home, zones[home]) for home in own.homes()],
    }
    for name, values in lists.items():
        board[name][: len(values)] = values
    board["distance"] = _FAR
    for place, pieces in enumerate(own.starting_pieces()):
        board["starting"][:, place] = pieces.yellow, pieces.blue
        for other, steps in steps_from(place, borders).items():
            board["distance"][place, other] = steps
    return boards


@compiled
def pick(board: Record, kind: int, place: int) -> int:
    """The action that picks a place."""
    return FIRST_SPOT + board.spots + kind * board.places + place


@compiled
def arm_of(board: Record, place: int) -> int:
    return PLANES if place >= board.areas else TROOPS


@compiled
def arm_for(order: int) -> int:
    return PLANES if order in (FLY, BOMB, TAKE_OFF) else TROOPS


@compiled
def bonus(game: Record, board: Record, seat: int, kind: int) -> int:
    """What that bonus adds for the seat, if it has it."""
    return game.bonuses[seat, kind] * board.bonus_effect[kind]


@compiled
def card_for(order: int) -> int:
    """The card that the mover may add to an order, or -1."""
    return (ASSAULT, AIRLIFT, HEAVY_GUNS, ESCORT, -1, -1, -1, -1)[order]


@compiled
def defence_dice(game: Record, board: Record, seat: int, place: int) -> int:
    """The dice that the seat throws to defend a place, before any card is played."""
    dice = board.defence_dice
    if place < board.areas:
        if board.zone[place] >= 0 and game.pieces[seat, board.zone[place]]:
            dice += board.air_cover_dice
        if game.area_bonus[place] == BUNKER and game.supply[seat, place]:
            dice += board.bonus_effect[BUNKER]
    return dice


@compiled
def stars(game: Record, board: Record, seat: int) -> int:
    total = 0
    for area in range(board.areas):
        total += board.stars[area] * game.supply[seat, area]
    return total
