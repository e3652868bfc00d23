"""The part of the `Game` protocol that is the same for every game with a map and secret cards."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from PIL.Image import Image

from general_env.compiled_game import CompiledGame
from general_env.errors import UserError
from general_env.game import Position, State, View, batch_of_one
from general_env.games.maps.atlas import Atlas
from general_env.games.maps.cards import deal_hidden_hands
from general_env.games.maps.chance import new_chance, noted
from general_env.games.maps.files import Land, MapRules
from general_env.games.maps.layout import ONE_HOT, Key, Layout, Sides
from general_env.games.maps.picture import Colours, Mark, draw_map
from general_env.packing import Packing

Words = dict[str, Any]  # A move or an event, with its places and cards by name.


def shared_keys(phases: int, cards: int, most_cards: int, players: int) -> list[Key]:
    return [
        Key("seat", players - 1, Sides.OWN),
        Key("mover", players - 1),
        Key("phase", phases - 1, unit=ONE_HOT),
        Key("winner", players - 1, low=-1, unit=ONE_HOT),
        Key("hand", most_cards, Sides.OWN, cards, unit=2),
        Key("hand_sizes", most_cards, Sides.EACH, unit=4),
        Key("discards", most_cards, size=cards, unit=4),
    ]


class MapGame(CompiledGame):
    player_counts = range(2, 3)
    reward_scale = 2.0

    phases: ClassVar[tuple[str, ...]]  # One is "over".
    cards: ClassVar[tuple[str, ...]]
    colours: ClassVar[tuple[Colours, ...]]
    wording: ClassVar[Mapping[str, str]]  # For each kind of move, a format string for its name.
    events: ClassVar[tuple[tuple[str, ...], ...]]  # For each kind of event: its name, then its details' names.
    needed: ClassVar[Mapping[str, Sequence[int]]]  # Keys that can be -1, with the phases in which they must not be.
    make_moves: ClassVar[Callable[..., None]]  # Compiled. It takes a state, `board`, a `chance` record and the actions.

    rules: MapRules
    board: np.ndarray  # One record: the map and the rules, as compiled code reads them.
    layout: Layout
    names: list[str]  # The places' names.
    lands: Sequence[Land]  # The first places: those that are drawn.
    borders: list[list[int]]
    regions: Mapping[str, Sequence[int]]  # Groups of lands.

    def __init__(self, rules: MapRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.map = rules.read_map()
        self.variant = rules.map if isinstance(rules.map, str) else "custom"

    def __getstate__(self) -> dict[str, Any]:
        return {"rules": self.rules, "players": self.players}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The tables are made anew, so a game that an earlier release pickled gets today's."""
        type(self).__init__(self, state["rules"], state["players"])

    @classmethod
    def bundled_rules(cls) -> list[dict[str, Any]]:
        assert issubclass(cls.rules_type, MapRules)
        return [{"map": name} for name in cls.rules_type.map_names()]

    def rules_to_mention(self) -> dict[str, Any]:
        others = {key: value for key, value in super().rules_to_mention().items() if key.partition(".")[0] != "map"}
        return {"map": self.rules.map if isinstance(self.rules.map, str) else f"of {len(self.names)} places"} | others

    def numbering(self) -> Sequence[object]:
        blank = {key: np.zeros(1, np.int32) for key in ("phase", "mover")}
        moves = (self.move(blank, action) for action in range(self.n_actions))
        return [(move["action"], move.get("place")) for move in moves]

    @property
    def tables(self) -> np.ndarray:  # type: ignore[override]
        return self.board

    @property
    def packing(self) -> Packing:  # type: ignore[override]
        return self.layout.packing

    def narrated_steps(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> list[list[Words]]:
        """Exactly `step`. Returns for each game the events that all players saw."""
        chance, events = new_chance(rng), []
        for index in range(len(state)):
            chance["noted"] = 0
            type(self).make_moves(state[index : index + 1], self.board, chance, actions[index : index + 1])
            events.append([self._event(*numbers) for numbers in noted(chance)])
        return events

    def _event(self, kind: int, seat: int, *details: int) -> Words:
        named: dict[str, Sequence[str]] = {"place": self.names, "source": self.names, "card": self.cards}
        name, *keys = self.events[kind]
        told = {key: named[key][n] if key in named else n for key, n in zip(keys, details, strict=False)}
        return {"event": name, "seat": seat} | told

    def packed_view(self, state: State, seats: np.ndarray) -> np.ndarray:
        return self.layout.packed_view(state, seats)

    def legal(self, view: View) -> np.ndarray:
        return self.legal_in(self.layout.known(view), view)

    def legal_in(self, state: State, view: View) -> np.ndarray:
        reasons = np.empty((len(state), self.n_actions), np.uint8)
        self.kernels.fill_reasons(state, self.board, viewers(view), reasons)
        return reasons

    def state_from(self, view: View, rng: np.random.Generator) -> State:
        state = self.layout.known(view)
        deal_hidden_hands(state, self.board, new_chance(rng), viewers(view), self.players)
        return state

    def check_view(self, view: View) -> None:
        unseen = self.board["cards"] - view["hand"] - view["discards"]
        own, other = view["hand_sizes"][:, 0], view["hand_sizes"][:, 1:].sum(axis=1)
        if ((unseen.min(axis=1) < 0) | (unseen.sum(axis=1) < other) | (view["hand"].sum(axis=1) != own)).any():
            raise UserError("'hand', 'hand_sizes' and 'discards' do not add up to this map's cards")
        for key, phases in self.needed.items():
            if not set(phases).isdisjoint(view["phase"][view[key] < 0].tolist()):
                raise UserError(f"'{key}' cannot be -1 in that phase")
        if not self.mask(view).any(axis=1).all():
            raise UserError("no game can reach that position: it has no legal move")

    def flat(self, view: View) -> np.ndarray:
        return self.layout.flat(view)

    def action_name(self, position: Position, action: int) -> str:
        move = self.move(position, action)
        player = "nobody" if move.get("player") is None else self.side(move["player"])
        details = {"card": move.get("card", "").replace("_", " "), "player": player}
        return self.wording[move["action"]].format_map(move | details)

    def situation(self, position: Position) -> str:
        return self.status(position)[0]

    def text(self, position: Position) -> str:
        width, lines = max(map(len, self.names)), self.status(position)
        for mark in self.marks(position):
            pieces = "" if mark.seat is None else f"{self.side(mark.seat)} {mark.pieces}"
            lines.append(f"  {mark.name:{width}}  {pieces:10} {mark.note}".rstrip())
        return "\n".join(lines)

    def picture(self, position: Position) -> Image:
        marks, regions = self.marks(position)[: len(self.lands)], list(self.regions.values())
        return draw_map(
            self.atlas, self.map.backdrop, self.colours[: self.players], marks, regions, self.status(position)
        )

    @functools.cached_property
    def atlas(self) -> Atlas:
        return self.new_atlas()

    def new_atlas(self) -> Atlas:
        return Atlas([land.at for land in self.lands], self.borders[: len(self.lands)])

    def known(self, position: Position) -> np.void:
        """What a position shows, as a state: its rows are in seat order, and not with the viewer's first."""
        return self.layout.known(batch_of_one(position))[0]

    def phase(self, position: Position) -> str:
        return self.phases[position["phase"][0]]

    def hand_text(self, position: Position) -> str:
        held = (f"{count} {card}" for card, count in zip(self.cards, position["hand"], strict=True) if count)
        return f"{self.side(position['seat'][0])}'s hand: {', '.join(held).replace('_', ' ') or 'empty'}"

    @abstractmethod
    def side(self, seat: int) -> str:
        """A seat's colour."""

    @abstractmethod
    def move(self, position: Position, action: int) -> Words:
        """An action as data: {"action": a key of `wording`}, with the details that its wording needs."""

    @abstractmethod
    def marks(self, position: Position) -> list[Mark]:
        """What stands in each place."""

    @abstractmethod
    def status(self, position: Position) -> list[str]:
        """A few lines of text about all that the map does not show."""


def viewers(view: View) -> np.ndarray:
    return view["seat"][:, 0].astype(np.int64)
