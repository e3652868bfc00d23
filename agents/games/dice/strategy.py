"""How to open a game that is played for points: the best move for each first throw, and what each box is worth."""

from itertools import compress

import numpy as np

from agents.games.adapter import Data
from agents.games.dice.measures import Measure
from agents.games.dice.reasons import after_boxes
from agents.games.dice.small_cards import with_every_hand
from agents.games.dice.table_positions import move_of
from general_env.games.dice.actions import FIRST_RECORD, N_DICE, OPEN
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HANDS


def strategy_for(game: DiceGame, points: Measure) -> Data:
    empty_card = np.full(len(game.boxes), OPEN, np.int32)
    values = points.values(with_every_hand(game, empty_card[np.newaxis], 1, True))
    unplayed = {"seat": 0, "roll": 1, "locked": [False] * N_DICE, "cards": [{}] * game.players}
    throws = [
        {"dice": hand, "move": move_of(game, unplayed | {"dice": hand}, int(own.argmax())), "value": float(own.max())}
        for hand, own in zip(HANDS, values, strict=True)
    ]
    summaries = game.first_summaries
    mean, is_free = float(points.to_come(summaries[np.newaxis])[0]), np.isfinite(values[0, FIRST_RECORD:])
    saving, striking = (
        (mean - after_boxes(game, points, summaries, at_par=at_par)).tolist() for at_par in (True, False)
    )
    boxes = [
        {"box": box, "worth": worth, "zero_costs": cost}
        for box, worth, cost in compress(zip(game.boxes, saving, striking, strict=True), is_free)
    ]
    return {"mean": points.at_start[0], "estimated": points.is_estimated, "first_throws": throws, "boxes": boxes}
