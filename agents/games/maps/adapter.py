"""A game on a map at the table. The page gets each legal move as a choice, and so needs no rules.

A position is the whole state under the observation's keys, and `back`: the state in which the move in hand began.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from agents.games.adapter import Achievement, Data, Feats, Played, Refusal
from agents.games.maps.heuristic import CompiledHeuristic
from agents.players.search import Search
from general_env.game import LEGAL, State, View, row
from general_env.games.maps.atlas import WIDTH
from general_env.games.maps.game import MapGame

BACK = {"action": "back"}
_HINT_EFFORT = 2  # Times the simulations of the agent `search`.


class MapAdapter(ABC):
    name: str
    levels: ClassVar[Mapping[str, str]] = {"beginner": "random", "club": "heuristic", "expert": "search"}
    achievements: ClassVar[Sequence[Achievement]] = ()
    moves_logged: ClassVar[int] = 160
    lines_logged: ClassVar[int] = 60
    coach = aids = None

    heuristic: ClassVar[type[CompiledHeuristic]]
    resting: ClassVar[tuple[str, ...]]  # The phases in which no move is half made.
    not_logged: ClassVar[tuple[str, ...]]  # The moves and events that the log leaves out.

    def __init__(self, game: MapGame) -> None:
        self.game = game

    def fixtures(self) -> Data:
        game = self.game
        return {
            "names": game.names,
            "regions": list(game.regions.items()),
            "colours": [game.side(seat) for seat in range(game.players)],
            "corners": [colours.corners for colours in game.colours[: game.players]],
            "in_force": game.rules.settled(game.players),
            "more_rules": self.more_rules(),
            "own_file": "map",
        }

    def more_rules(self) -> list[str]:
        """The keys of the texts that follow the numbered rules, and that depend on the house rules."""
        return []

    def artwork(self) -> Data:
        atlas = self.game.atlas
        return {
            "size": [WIDTH, atlas.height],
            "spacing": atlas.spacing,
            "backdrop": self.game.map.backdrop,
            "points": atlas.points.tolist(),
            "outlines": atlas.outlines,
            "routes": atlas.routes,
            "regions": [atlas.outline_of(places) for places in self.game.regions.values()],
        }

    def start(self, rng: np.random.Generator) -> Data:
        return self.game.layout.as_data(self.game.start(1, rng)) | {"back": None}

    def mover(self, position: Data) -> int | None:
        return None if self.phase(position) == "over" else position["mover"]

    def phase(self, position: Data) -> str:
        return self.game.phases[position["phase"]]

    def half_made(self, position: Data) -> bool:
        return self.phase(position) not in self.resting

    def standing(self, position: Data) -> tuple[list[int], list[int]]:
        state = self.game.layout.from_data(position)
        winners = np.flatnonzero(self.game.over(state) & (self.game.returns(state)[0] >= 0))
        return self.game.scores(state)[0].astype(int).tolist(), winners.tolist()

    def show(self, position: Data, viewer: int | None = None) -> Data:
        to_move = viewer is not None and viewer == self.mover(position)
        hand = zip(self.game.cards, position["hand"][viewer], strict=True) if viewer is not None else ()
        return {
            "phase": self.phase(position),
            "hand": [card for card, count in hand for _ in range(count)],
            "choices": self.choices(position) + [{"move": BACK}] * bool(position["back"]) if to_move else [],
            "half_made": self.half_made(position),
            **self.scene(self.exported(position)),
        }

    @abstractmethod
    def scene(self, public: Data) -> Data:
        """What the page draws: "places", "sides", the "prompt"'s values, any "ending", and the game's own keys."""

    def choices(self, position: Data) -> list[Data]:
        """The legal moves, without duplicates."""
        legal = np.flatnonzero(self.game.mask(self.view(position))[0]).tolist()
        moves = [self.move_for(position, action) for action in legal]
        return [{"move": move} for move in {tuple(move.items()): move for move in moves}.values()]

    def exported(self, position: Data) -> Data:
        return {key: value for key, value in position.items() if key not in ("hand", "seat", "back")}

    def log(self, recent: Sequence[Played]) -> list[Data]:
        lines = []
        for played in recent:
            move = {key: value for key, value in played.move.items() if key != "events"}
            for told in (move, *played.move["events"]):
                if told.get("event", told.get("action")) not in self.not_logged:
                    lines.append({"number": played.number, "seat": told.get("seat", played.seat), "move": told})
        return lines[-self.lines_logged :]

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        view, guide = self.view(position), self.heuristic(self.game)
        search = Search(self.game, guide, _HINT_EFFORT * guide.simulations)
        (visits,), (returns,) = search.explore(view, self.game.mask(view), rng)
        tried = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)].tolist()
        moves = [{"move": self.move_for(position, action), "value": (returns[action] + 1) / 2} for action in tried]
        return {"unit": "chances", "moves": moves}

    def forced_move(self, position: Data) -> Data | None:
        return None

    def view(self, position: Data) -> View:
        return self.game.view(self.game.layout.from_data(position), np.array([position["mover"]]))

    def move_for(self, position: Data, action: int) -> Data:
        return self.game.move({key: np.array([position[key]]) for key in ("phase", "mover")}, action)

    def play(self, position: Data, move: Data, rng: np.random.Generator) -> tuple[Data, Data]:
        if move == BACK:
            if not position["back"]:
                raise Refusal("illegal", "there is nothing that can be taken back")
            return position["back"] | {"back": None}, BACK | {"events": []}
        state = self.game.layout.from_data(position)
        move, events = self.carry_out(position, state, move, rng)
        after = self.game.layout.as_data(state)
        # A half-made move can be taken back until it causes an event, since until then it has revealed nothing.
        undoable = self.half_made(after) and after["mover"] == position["mover"] and not events
        began = position["back"] or {key: value for key, value in position.items() if key != "back"}
        return after | {"back": began if undoable else None}, move | {"events": events}

    def carry_out(self, position: Data, state: State, move: Data, rng: np.random.Generator) -> tuple[Data, list[Data]]:
        """Make a move in `state`. Returns the move as it is stored, and the events that it caused."""
        view = self.view(position)
        meant = [action for action in range(self.game.n_actions) if self.move_for(position, action) == move]
        if not meant:
            raise Refusal("malformed", "that is no move in this position")
        reasons = self.game.legal(view)[0]
        action = min(meant, key=reasons.__getitem__)
        if reasons[action] != LEGAL:
            raise Refusal("illegal", self.game.reasons[reasons[action]])
        return self.game.move(row(view, 0), action), self.game.narrated_step(state, action, rng)

    def feats(self, before: Data, move: Data, after: Data) -> Feats:
        return Feats({}, {})

    def agent_for_now(self, name: str) -> str:
        return name

    def public_state(self, public: Data) -> np.void:
        return self.game.layout.from_data(public | {"seat": 0, "hand": 0})[0]

    def name_of(self, place: int) -> str | None:
        return self.game.names[place] if place >= 0 else None


def holdings(pieces: Sequence[Sequence[int]]) -> list[Data]:
    """Each place's "seat" and "count", from each seat's pieces."""
    return [
        {"seat": there.index(max(there)) if any(there) else None, "count": sum(there)}
        for there in zip(*pieces, strict=True)
    ]
