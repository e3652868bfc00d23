"""What kind of mistake a move is, beside the better one. The table's texts name each kind under "kind."."""

from collections import Counter
from collections.abc import Sequence

from agents.games.adapter import Data

_SHORTEST_RUN = 3


def kind_of(move: Data, better: Data, *, is_best_for_points: bool) -> str:
    if is_best_for_points:
        return "ignored_the_score"
    if "record" in move:
        if "hold" in better:
            return "stopped_early"
        return "wrong_box" if move["points"] else "wrong_zero"
    if "record" in better:
        return "threw_on"
    if _is_for_a_straight(move["faces"]) != _is_for_a_straight(better["faces"]):
        return "chased_straight" if _is_for_a_straight(move["faces"]) else "missed_straight"
    held, wanted = Counter[int](move["faces"]), Counter[int](better["faces"])
    return "held_too_many" if held > wanted else "held_too_few" if held < wanted else "wrong_dice"


def _is_for_a_straight(faces: Sequence[int]) -> bool:
    return len(set(faces)) == len(faces) >= _SHORTEST_RUN
