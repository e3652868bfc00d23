"""Conquest behind the `Game` protocol: `Conquest-v0` for two, and what `Conquest-v1` shows and allows besides."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from general_env.errors import UserError
from general_env.game import Position, State, View
from general_env.games.conquest import campaigns, features, legal, prospects, step, threats
from general_env.games.conquest import state as s
from general_env.games.conquest.events import EVENTS
from general_env.games.conquest.graph import conquest_graph
from general_env.games.conquest.rules import (
    MAX_ALLIANCE_ROUNDS,
    MAX_FORTIFICATIONS,
    MAX_PLAYERS,
    MAX_TURNS,
    MAX_TURNS_IN_V1,
    ConquestRules,
    ConquestV1Rules,
)
from general_env.games.maps.chance import new_chance
from general_env.games.maps.game import MapGame, Words, shared_keys, viewers
from general_env.games.maps.kernels import map_kernels
from general_env.games.maps.layout import ONE_HOT, Key, Layout, Sides
from general_env.games.maps.picture import Colours, Mark
from general_env.graph import Graph

# What action 0 is, where it is not "done".
_ENDINGS = {"attack": "end_attacks", "fortify": "end_turn", "answer": "decline"}
# They differ in lightness too, and each has a shape of its own, so that colour-blind players can tell them apart.
_COLOURS = {
    "orange": Colours("#f3c592", "#b8500f"),
    "violet": Colours("#c5b8e2", "#6344a5"),
    "black": Colours("#8d8d8d", "#1b1b1b", 4),
    "white": Colours("#ffffff", "#ffffff", 6),
    "gold": Colours("#d9a800", "#ffe14d", 5),
    "azure": Colours("#3f8fe0", "#8fd8ff", 8),
}


class Conquest(MapGame):
    id = "Conquest-v0"
    title = "Conquest"
    rules_type: ClassVar[type[ConquestRules]] = ConquestRules
    reasons = legal.REASONS
    more_seats_in = "Conquest-v1"
    most_armies, most_turns, parley_words = 2**23, MAX_TURNS, 0  # No game can gather more armies.
    vector_bound = float(most_armies)
    phases, cards, events = s.PHASES[: s.ANSWER], s.CARDS, EVENTS
    colours = tuple(_COLOURS.values())
    make_moves = step.make_moves
    kernels = map_kernels(step.make_moves, legal.fill_reasons, s.result_of, s.OVER)
    needed: ClassVar[Mapping[str, Sequence[int]]] = {
        "source": (s.TARGET, s.OCCUPY, s.DESTINATION, s.FORTIFY_COUNT),
        "target": (s.PLACE_COUNT, s.OCCUPY, s.FORTIFY_COUNT),
    }
    wording: ClassVar[Mapping[str, str]] = {
        "done": "add no more",
        "end_attacks": "stop attacking",
        "end_turn": "end the turn",
        "add_all": "add all",
        "add": "add {count}",
        "trade": "trade three {card}",
        "trade_mixed": "trade one of each",
        "place": "place on {place}",
        "attack_from": "attack from {place}",
        "throw": "throw once against {place}",
        "press_on": "press on against {place}",
        "fortify_from": "fortify from {place}",
        "fortify_to": "fortify to {place}",
        "offer": "offer an alliance to {player}",
        "accept": "accept the alliance",
        "decline": "decline the alliance",
        "renounce": "renounce the alliance",
    }

    rules: ConquestRules

    def __init__(self, rules: ConquestRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.names, self.lands = list(self.map.territories), list(self.map.territories.values())
        self.board, self.borders, size = s.new_board(rules, self.players), self.map.borders(), len(self.names)
        self.regions = {
            name: np.flatnonzero(self.board["continent"][0, :size] == index).tolist()
            for index, name in enumerate(self.map.continents)
        }
        self.n_actions = s.FIRST_PICK + len(s.PICKS) * size + self.parley_words
        self.layout = Layout(s.state_for(size), self._keys(size), self.players)
        self.view_space = self.layout.space

    def _keys(self, size: int) -> list[Key]:
        return [
            *shared_keys(len(self.phases), len(s.CARDS), self.map.most_territories, self.players),
            Key("armies", self.most_armies, Sides.HELD, size, unit=8),
            Key("reserve", self.most_armies, Sides.EACH, unit=8),
            Key("source", size - 1, low=-1, unit=ONE_HOT),
            Key("target", size - 1, low=-1, unit=ONE_HOT),
            Key("moved", self.most_armies, unit=8),
            Key("conquered", 1),
            Key("fortifications_left", MAX_FORTIFICATIONS),
            Key("sets_traded", self.most_turns, unit=8),
            Key("turns_left", self.most_turns, unit=128),
        ]

    def start(self, games: int, rng: np.random.Generator) -> State:
        state = np.zeros(games, self.layout.dtype)
        step.start(state, self.board, new_chance(rng))
        return state

    def scores(self, state: State) -> np.ndarray:
        """The territories held."""
        owners = state["owner"][:, np.newaxis, : len(self.names)]
        return (owners == np.arange(self.players)[:, np.newaxis]).sum(axis=2).astype(float)

    def check_view(self, view: View) -> None:
        if ((view["armies"] > 0).sum(axis=1) != 1).any():
            raise UserError("in 'armies', each territory must hold armies of exactly one player")
        super().check_view(view)

    def features(self, view: View) -> np.ndarray:
        return self._features(self.layout.known(view), viewers(view))

    def threats(self, view: View) -> np.ndarray:
        known, seats, room = self.layout.known(view), viewers(view), threats.width(len(self.names))
        out = self._features(known, seats, room)
        threats.fill_threats(known, self.board, seats, out, out.shape[1] - room, campaigns.new_campaigns())
        return out

    def _features(self, known: State, seats: np.ndarray, room: int = 0) -> np.ndarray:
        """The features, with `room` for so many more columns."""
        out = np.zeros((len(known), features.width(len(self.names), len(self.regions)) + room), np.float32)
        features.fill_features(known, self.board, seats, out)
        return out

    def turn_of(self, state: State) -> np.ndarray:
        return np.where(state["phase"] == s.ANSWER, state["asking"].argmax(axis=1), self.seat(state))

    def forecasts(self, state: State) -> np.ndarray:
        prospects.fill_forecasts(state, self.board, out := np.empty((len(state), self.players)))
        return out

    def graph(self) -> Graph:
        return conquest_graph(self.board[0], self.borders, self.parley_words)

    def side(self, seat: int) -> str:
        return list(_COLOURS)[seat]

    def move(self, position: Position, action: int) -> Words:
        if (word := action - s.FIRST_PICK - len(s.PICKS) * len(self.names)) >= s.OFFER:
            later = word - s.OFFER + 1
            seat = int(position["mover"][0] + later) % self.players if later < self.players else None
            return {"action": "offer", "player": seat}
        if word >= 0:
            return {"action": "accept" if word == s.ACCEPT else "renounce"}
        if action >= s.FIRST_PICK:
            kind, territory = divmod(action - s.FIRST_PICK, len(self.names))
            return {"action": s.PICKS[kind], "place": self.names[territory]}
        if action == s.TRADE_MIXED:
            return {"action": "trade_mixed"}
        if action >= s.TRADE_THREE:
            return {"action": "trade", "card": s.CARDS[action - s.TRADE_THREE]}
        if action >= s.ADD_POWER:
            return {"action": "add", "count": 1 << int(action - s.ADD_POWER)}
        return {"action": "add_all" if action == s.ADD_ALL else _ENDINGS.get(self.phase(position), "done")}

    def marks(self, position: Position) -> list[Mark]:
        game = self.known(position)
        notes = {game["source"]: "from here", game["target"]: "to here"}
        return [
            Mark(name, int(game["owner"][territory]), int(game["armies"][territory]), notes.get(territory, ""))
            for territory, name in enumerate(self.names)
        ]

    def status(self, position: Position) -> list[str]:
        game = self.known(position)
        if game["phase"] == s.OVER:
            headline = "a draw" if game["winner"] < 0 else f"{self.side(game['winner'])} has won"
        else:
            doing = self.phase(position).replace("_", " ")
            headline = f"{self.side(game['mover'])}: {doing}, {game['turns_left']} turns left"
        sides = (f"{self.side(seat)}: {self._standing_of(game, seat)}" for seat in range(self.players))
        return [headline, *sides, f"{self.hand_text(position)}; a set is worth {s.set_value(game, self.board[0])}"]

    def _standing_of(self, game: np.void, seat: int) -> str:
        held = game["armies"][(game["owner"] == seat) & (game["armies"] > 0)]
        if self.players > 2 and not len(held):
            return "fallen"
        ally, asked = (self.side((seat + game[key][seat]) % self.players) for key in ("ally", "offered"))
        notes = {
            f"allied with {ally}": game["ally"],
            "renounces it": game["renouncing"],
            f"offers {asked} an alliance": game["asking"],
            f"{game['betrayals'][seat]} renounced": game["betrayals"],
        }
        counts = f"{len(held)} territories, {held.sum()} armies, {game['reserve'][seat]} to place"
        return ", ".join([counts, f"{game['hand_sizes'][seat]} cards", *(note for note in notes if notes[note][seat])])


class ConquestV1(Conquest):
    id = "Conquest-v1"
    title = "Conquest for two to six"
    rules_type = ConquestV1Rules
    player_counts = range(2, MAX_PLAYERS + 1)
    more_seats_in = ""
    most_armies, most_turns, parley_words = 2**27, MAX_TURNS_IN_V1, s.N_WORDS
    vector_bound = float(most_armies)
    phases = s.PHASES

    def __init__(self, rules: ConquestRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        if (size := len(self.names)) < 2 * self.players:
            raise UserError(f"{self.players} players need {2 * self.players} territories, and this map has {size}")

    def forfeit_rewards(self) -> tuple[float, float]:
        return -1.0, float(self.players == 2)

    def _keys(self, size: int) -> list[Key]:
        return [
            *super()._keys(size),
            Key("result", 1, Sides.EACH, low=-1),
            Key("may_parley", 1),
            *(Key(name, self.players - 1, Sides.EACH) for name in ("ally", "offered")),
            *(Key(name, 1, Sides.EACH) for name in ("asking", "renouncing")),
            Key("alliance_turns", MAX_ALLIANCE_ROUNDS, Sides.EACH, unit=4),
            Key("betrayals", self.most_turns, Sides.EACH, unit=4),
        ]

    def check_view(self, view: View) -> None:
        running, allies = view["phase"] != s.OVER, (np.arange(self.players) + view["ally"]) % self.players
        if (running & (view["result"] != view["armies"].any(axis=2) - 1)).any():
            raise UserError("until the end, 'result' must be -1 for the players without a territory, and else 0")
        if (np.take_along_axis(allies, allies, axis=1) != np.arange(self.players)).any():
            raise UserError("in 'ally', two allies must name each other")
        if (view["asking"].sum(axis=1) != (view["phase"][:, 0] == s.ANSWER)).any():
            raise UserError("'asking' must mark one player while an offer is answered, and else nobody")
        super().check_view(view)

    def _features(self, known: State, seats: np.ndarray, room: int = 0) -> np.ndarray:
        out = super()._features(known, seats, features.seats_width(len(self.names)) + room)
        features.fill_seat_features(known, self.board, seats, out, features.width(len(self.names), len(self.regions)))
        return out
