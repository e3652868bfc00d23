"""What a seat sees of a dice game."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import MAX_PLAYERS, N_DICE
from general_env.games.dice.card import Cards, column_of, upper_bonus

KEYS = (
    "dice",
    "roll",
    "locked",
    "scorecard",
    "opponents",
    "bonuses",
    "opponent_bonuses",
    "served_winner",
    "extra_bonuses",
)
_DICE, _ROLL, _LOCKED, _SCORECARD, _OPPONENTS, _BONUSES, _OPPONENT_BONUSES, _SERVED_WINNER, _EXTRAS = range(len(KEYS))


@compiled
def fill_view(state: np.ndarray, cards: Cards, seats: np.ndarray, spans: np.ndarray, packed: np.ndarray) -> None:
    """`spans` are those of the `KEYS` in the game's `Packing`."""
    card, columns, at = cards[0], cards[0]["columns"], np.empty(len(KEYS), np.int64)
    boxes = columns * card["boxes"]
    for index, game in enumerate(state):
        players = game["players"]
        for key in range(len(KEYS)):
            at[key] = spans[key, 0] * len(state) + spans[key, 1] * index
        packed[at[_ROLL]] = game["roll"]
        for die in range(N_DICE):
            packed[at[_DICE] + die], packed[at[_LOCKED] + die] = game["dice"][die], game["locked"][die]
        seat = seats[index]
        for later in range(players):
            first = at[_OPPONENTS] + (later - 1) * boxes if later else at[_SCORECARD]
            scorecard, shown = game["cards"][seat], packed[first : first + boxes]
            for box in range(boxes):
                shown[box] = scorecard[box]
            if spans[_BONUSES, 1]:
                first = at[_OPPONENT_BONUSES] + (later - 1) * 2 if later else at[_BONUSES]
                packed[first] = packed[first + 1] = 0
                for column in range(columns):
                    extra = game["extra_bonuses"][column * MAX_PLAYERS + seat]
                    packed[first] += upper_bonus(card, column_of(card, scorecard, column))
                    packed[first + 1] += extra
                    if spans[_EXTRAS, 1]:
                        packed[at[_EXTRAS] + later * columns + column] = extra
            seat = seat + 1 if seat + 1 < players else 0
        if spans[_SERVED_WINNER, 1]:
            winner = game["served_winner"]
            packed[at[_SERVED_WINNER]] = (winner - 1 - seats[index]) % players if winner else -1


@compiled
def own_parts_in(state: np.ndarray, cards: Cards, seats: np.ndarray) -> tuple[np.ndarray, ...]:
    """The dice, the throw, the held dice and the scorecard, as the seats' views have them."""
    games, boxes = len(state), cards[0]["columns"] * cards[0]["boxes"]
    dice, locked = np.empty((games, N_DICE), np.int32), np.empty((games, N_DICE), np.int32)
    roll, scorecard = np.empty((games, 1), np.int32), np.empty((games, boxes), np.int32)
    for index, game in enumerate(state):
        roll[index, 0] = game["roll"]
        for die in range(N_DICE):
            dice[index, die], locked[index, die] = game["dice"][die], game["locked"][die]
        for box in range(boxes):
            scorecard[index, box] = game["cards"][seats[index], box]
    return dice, roll, locked, scorecard
