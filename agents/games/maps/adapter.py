"""A game on a map at the table. The page gets each legal move as a choice, and so needs no rules.

A position is the whole state under the observation's keys, and `back`: the state in which the move in hand began.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from agents.games.adapter import Achievement, Basis, Data, Defaults, Feats, Played, Refusal
from agents.games.kit import GUIDED
from agents.games.maps.heuristic import CompiledHeuristic
from agents.players.search import Search
from agents.players.searcher import Advice, Searcher
from agents.players.turn_search import Planner
from general_env.agent import Agent
from general_env.game import LEGAL, State, View, row
from general_env.games.maps.atlas import WIDTH
from general_env.games.maps.game import MapGame

BACK = {"action": "back"}
_MOVES_HINTED = 5
_DECIDED = 0.002  # Chances this close to 0 or 1 tell the moves apart no more.


class MapAdapter(Defaults, ABC):
    name: str
    levels: ClassVar[Mapping[str, str]] = {"beginner": "random", "club": "heuristic", "expert": GUIDED}
    achievements: ClassVar[Sequence[Achievement]] = ()
    moves_logged: ClassVar[int] = 160
    lines_logged: ClassVar[int] = 60
    coach = aids = None

    heuristic: ClassVar[type[CompiledHeuristic]]
    more_baselines: ClassVar[Mapping[str, Callable[..., Agent]]] = {}
    planner: ClassVar[Callable[..., Planner] | None] = None
    resting: ClassVar[tuple[str, ...]]  # The phases in which no move is half made.
    not_logged: ClassVar[tuple[str, ...]]  # The moves and events that the log leaves out.

    game: MapGame

    def __init__(self, game: MapGame) -> None:
        self.game = game

    def basis(self) -> Basis:
        game, named = self.game, f"{self.name.capitalize() if not self.game.more_seats_in else self.game.id} ({{}})"
        changes = {key: value for key, value in game.rules_to_mention().items() if key != "map"}
        if isinstance(game.rules.map, str):
            return Basis(named.format(game.rules.map), changes)
        bundled = frozenset(named.format(rules["map"]) for rules in game.bundled_rules())
        return Basis(named.format(game.variant), changes, game.rules.model_dump(mode="json")["map"], named, bundled)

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
            "superseded": bool(game.more_seats_in),  # The page offers only the later version.
        }

    def more_rules(self) -> list[str]:
        """The keys of the texts that follow the numbered rules, and that depend on the house rules."""
        return []

    def artwork(self) -> Data:
        atlas = self.game.new_atlas()  # It can take 100 MB, so it is not kept.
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
        choices = self.choices(position) + [{"move": BACK}] * bool(position["back"]) if to_move else []
        position = position if to_move else position["back"] or position  # Others see a move once it is settled.
        scene = self.scene(self.exported(position))
        return {
            "phase": self.phase(position),
            "hand": [card for card, count in hand for _ in range(count)],
            "choices": choices,
            "half_made": self.half_made(position),
            **scene,
            **({"asks": self.question(position, {choice["move"]["action"] for choice in choices})} if to_move else {}),
        }

    @abstractmethod
    def question(self, position: Data, offered: set[str]) -> str:
        """The key of the mover's prompt, which must name nothing but the kinds of move that are `offered`."""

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

    def settled(self, moves: Sequence[Played], after: Data) -> Sequence[Played]:
        return [played for group in self._settled_groups(moves, after) for played in group]

    def _settled_groups(self, moves: Sequence[Played], after: Data) -> Iterator[list[Played]]:
        """Each group ends with the choice after which none of it could be taken back."""
        group: list[Played] = []
        for played, position in zip(moves, [*(later.position for later in moves[1:]), after], strict=False):
            group = [] if played.move["action"] == BACK["action"] else [*group, played]
            if group and not position["back"]:
                yield group
                group = []

    def public_move(self, played: Played, after: Data) -> Data:
        return played.move

    def log(self, recent: Sequence[Played], after: Data) -> list[Data]:
        lines = []
        for group in self._settled_groups(recent, after):
            for played in group:
                move = {key: value for key, value in played.move.items() if key != "events"} | {"done": True}
                for told in (move, *played.move["events"]):
                    if told.get("event", told.get("action")) not in self.not_logged:
                        lines.append({"number": group[-1].number, "seat": told.get("seat", played.seat), "move": told})
        return lines[-self.lines_logged :]

    def is_routine(self, position: Data) -> bool:
        return False

    def hint(self, position: Data, rng: np.random.Generator, search: Searcher | None = None) -> Data:
        """By that search, or else by one that the heuristic guides."""
        moves = self.ranked_moves(position, search or self.unguided_search(), rng)
        values = [ranked["value"] for ranked in moves]
        return {"unit": "chances", "decided": min(values) > 1 - _DECIDED or max(values) < _DECIDED, "moves": moves}

    def ranked_moves(self, position: Data, search: Searcher, rng: np.random.Generator) -> list[Data]:
        view = self.view(position)
        return [
            {"move": self.move_for(position, advice.action), "value": (advice.expected + 1) / 2}
            | self.plan_in(position, advice)
            for advice in search.advice(view, self.game.mask(view), rng, _MOVES_HINTED)
        ]

    def plan_in(self, position: Data, advice: Advice) -> Data:
        """The "plan" that a move is part of, if it can be put in words."""
        return {}

    def reviewed_plans(self, positions: Sequence[Data], search: Searcher) -> list[Data]:
        """The great chances in a game's positions: each one's "step", "seat" and "plan", and if it was "reached"."""
        return []

    def unguided_search(self) -> Search:
        guide = self.heuristic(self.game)
        return Search(self.game, guide, guide.simulations)

    def forced_move(self, position: Data) -> Data | None:
        return None

    def view(self, position: Data, seat: int | None = None) -> View:
        return self.game.view(
            self.game.layout.from_data(position), np.array([position["mover"] if seat is None else seat])
        )

    def actions_of(self, position: Data, move: Data) -> list[int]:
        made = {key: value for key, value in move.items() if key != "events"}
        legal = np.flatnonzero(self.game.mask(self.view(position))[0]).tolist()
        return [action for action in legal if self.move_for(position, action) == made][:1]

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
        return self.game.move(row(view, 0), action), self.game.narrated_steps(state, np.array([action]), rng)[0]

    def feats(self, before: Data, move: Data, after: Data) -> Feats:
        return Feats({}, {})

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
