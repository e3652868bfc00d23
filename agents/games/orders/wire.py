"""Orders in the line protocol: an order is one move, with its target and all the pieces that it moves."""

from collections.abc import Callable, Iterator

import numpy as np

from agents.games.adapter import Data
from agents.games.maps.wire import MapWire, Trial, without
from agents.games.wire import BadMove
from general_env.errors import quoted
from general_env.game import View
from general_env.games.maps.game import Words
from general_env.games.orders.game import Orders
from general_env.games.orders.map_file import BONUSES

# The phases in which places are picked, in their order, each with the key of a move that answers it.
_KEYS = {"target": "target", "send": "send", "recall": "recall", "place": "put"}


class OrdersWire(MapWire):
    game: Orders

    def __init__(self, game: Orders) -> None:
        super().__init__(game)
        self._named |= {"area_bonus": BONUSES, "spot": range(len(game.spots))}

    def fixtures(self) -> Data:
        spots = [[self.game.order_at(spot, seat) for spot in range(len(self.game.spots))] for seat in (0, 1)]
        return super().fixtures() | {"spots": spots, "bonuses": list(BONUSES)}

    def moves(self, view: View) -> list[Data]:
        trial = Trial(self.game, view)
        words = self.words_in(trial.now)
        return [words[action] | self._options(after, following) for action, after, following in trial.branches()]

    def _options(self, game: np.void, legal: list[int]) -> Data:
        """The places that can be picked next, each with how often."""
        if (phase := self.game.phases[game["phase"]]) not in _KEYS:
            return {}
        places = [words["place"] for words in map(self.words_in(game).__getitem__, legal) if "place" in words]
        pieces = game["pieces"][game["mover"], list(map(self.game.names.index, places))]
        room = np.minimum(self.game.rules.stack_limit - pieces, game["to_place"])
        most = np.ones_like(pieces) if phase == "target" else room if phase == "place" else pieces - 1
        return {"options": {_KEYS[phase]: dict(zip(places, most.tolist(), strict=True))}}

    def steps_in_words(self, trial: Trial, move: Data) -> Iterator[Words]:
        yield without(move, "options", *_KEYS.values())
        for phase, key in _KEYS.items():
            places = [move[key]] if key == "target" and key in move else move.get(key, [])
            if not isinstance(places, list):
                raise BadMove(f"'{key}' must be a list of places, not {quoted(places)}")
            yield from ({"action": phase, "place": place} for place in places)
            if key in move and trial.phase == phase != "place":
                yield {"action": "done"}

    def joined(self, trial: Trial, take: Callable[[], Words]) -> Data:
        move = take()
        while key := _KEYS.get(trial.phase):
            step = take()
            if key == "target":
                move[key] = step["place"]
            else:
                move[key] = move.get(key, []) + ([step["place"]] if "place" in step else [])
        return move
