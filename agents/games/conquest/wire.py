"""Conquest in the line protocol: each placing, attack, occupation and fortification is one move."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from agents.games.adapter import Data
from agents.games.maps.wire import MapWire, Trial, without
from agents.games.wire import BadMove
from general_env.errors import quoted
from general_env.game import View
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest
from general_env.games.maps.game import Words

_COUNTING = ("place_count", "occupy", "fortify_count")
_OTHER_SEATS = ("ally", "offered")  # The game counts these from each seat, with 0 for nobody.


class ConquestWire(MapWire):
    quiet = (*s.PICKS, "add", "add_all", "done", "offer", "accept", "decline", "renounce")

    game: Conquest

    def fixtures(self) -> Data:
        return super().fixtures() | {"bonuses": dict(self.game.map.continents)}

    def state(self, view: View, seat: int) -> Data:
        state, players = super().state(view, seat), self.game.players
        for key in state.keys() & _OTHER_SEATS:
            state[key] = [(own + later) % players if later else None for own, later in enumerate(state[key])]
        return state | {"owners": np.argmax(state["armies"], 0).tolist(), "armies": np.sum(state["armies"], 0).tolist()}

    def view(self, state: Data, seat: int) -> dict[str, Any]:
        players = self.game.players
        counted = {
            key: [0 if other is None else (other - own) % players for own, other in enumerate(state[key])]
            for key in state.keys() & _OTHER_SEATS
        }
        armies = (np.arange(players)[:, np.newaxis] == state["owners"]) * np.array(state["armies"])
        return super().view(state | counted | {"armies": armies}, seat)

    def moves(self, view: View) -> list[Data]:
        trial = Trial(self.game, view)
        now, words, moves = trial.now, self.words_in(trial.now), list[Data]()
        if trial.phase == "occupy":
            return [{"action": "occupy", "count": _most(now), "least": int(now["moved"])}]
        for action, _, following in trial.branches():
            match words[action]:
                case {"action": "place"}:
                    most = 1 if trial.phase == "setup" else int(now["reserve"][now["mover"]])
                    moves.append(words[action] | {"count": most, "least": 1})
                case {"action": "attack_from", "place": source}:
                    targets = (words[step]["place"] for step in following if words[step]["action"] == "press_on")
                    moves += ({"action": "attack", "source": source, "place": place} for place in targets)
                case {"action": "fortify_from", "place": source}:
                    amounts = {"count": int(now["armies"][self.game.names.index(source)]) - 1, "least": 1}
                    places = (words[step]["place"] for step in following)
                    moves += ({"action": "fortify", "source": source, "place": place} | amounts for place in places)
                case plain:
                    moves.append(plain)
        return moves

    def steps_in_words(self, trial: Trial, move: Data) -> Iterator[Words]:
        match move:
            case {"action": "attack", "source": source, "place": place}:
                yield {"action": "attack_from", "place": source}
                yield {"action": "throw" if move.get("once") else "press_on", "place": place}
            case {"action": "fortify", "source": source, "place": place, "count": count}:
                yield {"action": "fortify_from", "place": source}
                yield {"action": "fortify_to", "place": place}
                yield from _counted(trial, count)
            case {"action": "place", "place": place, "count": count}:
                yield {"action": "place", "place": place}
                yield from _counted(trial, count)
            case {"action": "occupy", "count": count} if trial.phase == "occupy":
                yield from _counted(trial, count)
            case _:
                yield without(move, "least")

    def joined(self, trial: Trial, take: Callable[[], Words]) -> Data:
        if trial.phase == "occupy":
            return {"action": "occupy", "count": _count_taken(trial, take)}
        match take():
            case {"action": "attack_from", "place": source}:
                last = take()
                once = {"once": True} if last["action"] == "throw" else {}
                return {"action": "attack", "source": source, "place": last["place"]} | once
            case {"action": "fortify_from", "place": source}:
                place = take()["place"]
                return {"action": "fortify", "source": source, "place": place, "count": _count_taken(trial, take)}
            case {"action": "place"} as move:
                return move | {"count": _count_taken(trial, take)}
            case move:
                return move


def _most(now: np.void) -> int:
    """The most armies that the move under way can have in all."""
    return int(now["moved"] + s.movable(now))


def _counted(trial: Trial, count: object) -> Iterator[Words]:
    """The steps that bring the move under way to so many armies. Where there is only one, the game has not asked."""
    is_asked = trial.phase in _COUNTING
    least, most = (max(int(trial.now["moved"]), 1), _most(trial.now)) if is_asked else (1, 1)
    if type(count) is not int or not least <= count <= most:
        raise BadMove(f"the 'count' must be a whole number from {least} to {most}, not {quoted(count)}")
    if count < most:
        while more := count - int(trial.now["moved"]):
            yield {"action": "add", "count": 1 << min(more.bit_length(), s.N_POWERS) - 1}
        yield {"action": "done"}
    elif is_asked:
        yield {"action": "add_all"}


def _count_taken(trial: Trial, take: Callable[[], Words]) -> int:
    """The inverse of `_counted`."""
    count = 1
    while trial.phase in _COUNTING:
        so_far, most = int(trial.now["moved"]), _most(trial.now)
        count = so_far if take()["action"] == "done" else most
    return count
