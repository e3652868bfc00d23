"""How a dice game moves on. Each rule is written for one game, and looped over a batch."""

import numpy as np

from general_env.compiling import compiled, compiled_unchecked
from general_env.game import LEGAL
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, N_ACTIONS, N_BOXES, N_DICE, N_FACES, OPEN
from general_env.games.dice.hands import hand_of, is_served

MAX_PLAYERS = 8

STATE = np.dtype(
    [
        ("cards", np.int16, (MAX_PLAYERS, N_BOXES)),
        ("dice", np.int8, N_DICE),
        ("locked", np.int8, N_DICE),
        ("roll", np.int8),
        ("seat", np.int8),
        ("over", np.bool_),
        ("players", np.int8),
    ]
)

REASONS = (
    "it is legal",
    "the game is over",
    "no throw is left, so a box must be recorded",
    "holding all five dice throws nothing",
    "that box is already filled",
)
GAME_OVER, NO_THROW_LEFT, NOTHING_TO_THROW, BOX_FILLED = range(1, len(REASONS))


@compiled_unchecked
def _throw(game: np.void, hold: int, luck: np.uint64) -> None:
    """Throw the dice that `hold` does not keep. Their faces are base-six digits of `luck`, 64 random bits."""
    dice, locked = game["dice"], game["locked"]
    digits, keys = luck % np.uint64(N_FACES**N_DICE), 0
    for die in range(N_DICE):
        held, thrown = hold >> die & 1, np.int64(digits % np.uint64(N_FACES)) + 1
        digits //= np.uint64(N_FACES)
        # Each die gets a one-byte sort key: ascending, and among equal faces the held ones first.
        keys |= ((thrown + held * (dice[die] - thrown)) << 4 | (1 - held) << 3 | die) << 8 * die
    for die in range(N_DICE):  # Sort by counting the smaller keys, since random branches are mispredicted.
        key, place = keys >> 8 * die & 0xFF, 0
        for other in range(N_DICE):
            place += (keys >> 8 * other & 0xFF) < key
        dice[place], locked[place] = key >> 4, not key & 8
    game["roll"] += 1


@compiled
def _record(game: np.void, box: int, points: int) -> None:
    game["cards"][game["seat"], box] = points
    game["seat"] = game["seat"] + 1 if game["seat"] + 1 < game["players"] else 0
    boxes_left = 0
    for entry in game["cards"][game["seat"]]:
        boxes_left += entry == OPEN
    game["over"] = boxes_left == 0
    if boxes_left:
        game["roll"] = 0


@compiled
def start(state: np.ndarray, players: int, luck: np.ndarray) -> None:
    for index, game in enumerate(state):
        game["players"] = players
        game["cards"][:players] = OPEN
        _throw(game, 0, luck[index])


@compiled
def step(state: np.ndarray, actions: np.ndarray, luck: np.ndarray, scores: np.ndarray, any_full_throw: bool) -> None:
    for index, game in enumerate(state):
        action = actions[index]
        if action < 0 or game["over"]:
            continue
        hold, box = action, action - FIRST_RECORD
        if box >= 0:
            served = is_served(game["roll"], game["locked"], any_full_throw)
            _record(game, box, scores[int(served), hand_of(game["dice"]), box])
            hold = 0  # The next turn opens with a throw of all five.
        if not game["over"]:
            _throw(game, hold, luck[index])


@compiled
def totals(state: np.ndarray, players: int) -> np.ndarray:
    points = np.zeros((len(state), players))
    for index, game in enumerate(state):
        for seat in range(players):
            for box in range(N_BOXES):
                points[index, seat] += max(game["cards"][seat, box], 0)
    return points


@compiled
def fill_own_view(
    state: np.ndarray, seats: np.ndarray, dice: np.ndarray, roll: np.ndarray, locked: np.ndarray, scorecard: np.ndarray
) -> None:
    for index, game in enumerate(state):
        roll[index, 0] = game["roll"]
        for die in range(N_DICE):
            dice[index, die], locked[index, die] = game["dice"][die], game["locked"][die]
        for box in range(N_BOXES):
            scorecard[index, box] = game["cards"][seats[index], box]


@compiled
def fill_opponents(state: np.ndarray, seats: np.ndarray, opponents: np.ndarray) -> None:
    for index, game in enumerate(state):
        for other in range(game["players"] - 1):
            seat = (seats[index] + 1 + other) % game["players"]
            for box in range(N_BOXES):
                opponents[index, other, box] = game["cards"][seat, box]


@compiled
def legal(roll: np.ndarray, scorecard: np.ndarray, rolls: int) -> np.ndarray:
    reasons = np.empty((len(roll), N_ACTIONS), np.uint8)
    for index, reason in enumerate(reasons):
        reason[:HOLD_ALL] = LEGAL if roll[index, 0] < rolls else NO_THROW_LEFT
        reason[HOLD_ALL] = NOTHING_TO_THROW
        finished = True
        for box in range(N_BOXES):
            is_open = scorecard[index, box] == OPEN
            reason[FIRST_RECORD + box] = LEGAL if is_open else BOX_FILLED
            finished &= not is_open
        if finished:
            reason[:] = GAME_OVER
            reason[0] = LEGAL
    return reasons
