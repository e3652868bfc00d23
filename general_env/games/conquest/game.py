"""Conquest behind the `Game` protocol."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from general_env.errors import UserError
from general_env.game import Position, State, View
from general_env.games.conquest import features, legal, step
from general_env.games.conquest import state as s
from general_env.games.conquest.rules import MAX_ARMIES, MAX_FORTIFICATIONS, MAX_TERRITORIES, MAX_TURNS, ConquestRules
from general_env.games.maps.chance import new_chance
from general_env.games.maps.game import MapGame, Words, shared_keys, viewers
from general_env.games.maps.layout import ONE_HOT, Key, Layout, Sides
from general_env.games.maps.picture import Colours, Mark

_ENDINGS = {"attack": "end_attacks", "fortify": "end_turn"}  # What action 0 is, where it is not "done".


class Conquest(MapGame):
    id = "Conquest-v0"
    title = "Conquest"
    rules_type = ConquestRules
    reasons = legal.REASONS
    vector_bound = float(MAX_ARMIES)
    phases, cards, events = s.PHASES, s.CARDS, step.EVENTS
    colours = Colours("#f3c592", "#b8500f"), Colours("#c5b8e2", "#6344a5")
    make_moves, fill_reasons = step.make_moves, legal.fill_reasons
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
    }

    rules: ConquestRules

    def __init__(self, rules: ConquestRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.names, self.lands = list(self.map.territories), list(self.map.territories.values())
        self.board, self.borders, size = s.new_board(rules), self.map.borders(), len(self.names)
        self.regions = {
            name: np.flatnonzero(self.board["continent"][0, :size] == index).tolist()
            for index, name in enumerate(self.map.continents)
        }
        self.n_actions = s.FIRST_PICK + len(s.PICKS) * size
        keys = [
            *shared_keys(len(s.PHASES), len(s.CARDS), MAX_TERRITORIES),
            Key("armies", MAX_ARMIES, Sides.BOTH, size, unit=8),
            Key("reserve", MAX_ARMIES, Sides.BOTH, unit=8),
            Key("source", size - 1, low=-1, unit=ONE_HOT),
            Key("target", size - 1, low=-1, unit=ONE_HOT),
            Key("moved", MAX_ARMIES, unit=8),
            Key("conquered", 1),
            Key("fortifications_left", MAX_FORTIFICATIONS),
            Key("sets_traded", MAX_TURNS, unit=8),
            Key("turns_left", MAX_TURNS, unit=128),
        ]
        self.layout = Layout(s.STATE, keys)
        self.view_space = self.layout.space

    def start(self, games: int, rng: np.random.Generator) -> State:
        state = np.zeros(games, s.STATE)
        step.start(state, self.board, new_chance(rng))
        return state

    def scores(self, state: State) -> np.ndarray:
        """The territories held."""
        return (state["armies"] > 0).sum(axis=2).astype(float)

    def check_view(self, view: View) -> None:
        super().check_view(view)
        if ((view["armies"] > 0).sum(axis=1) != 1).any():
            raise UserError("in 'armies', each territory must hold armies of exactly one player")

    def features(self, view: View) -> np.ndarray:
        out = np.zeros((len(view["seat"]), features.width(len(self.names), len(self.regions))), np.float32)
        features.fill_features(self.layout.known(view), self.board, viewers(view), out)
        return out

    def side(self, seat: int) -> str:
        return ("orange", "violet")[seat]

    def move(self, position: Position, action: int) -> Words:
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
            Mark(name, int(armies.argmax()), int(armies.max()), notes.get(territory, ""))
            for territory, (name, armies) in enumerate(zip(self.names, game["armies"].T, strict=False))
        ]

    def status(self, position: Position) -> list[str]:
        game = self.known(position)
        if game["phase"] == s.OVER:
            headline = "a draw" if game["winner"] < 0 else f"{self.side(game['winner'])} has won"
        else:
            doing = self.phase(position).replace("_", " ")
            headline = f"{self.side(game['mover'])}: {doing}, {game['turns_left']} turns left"
        sides = (
            f"{self.side(seat)}: {(game['armies'][seat] > 0).sum()} territories, {game['armies'][seat].sum()} armies, "
            f"{game['reserve'][seat]} to place, {game['hand_sizes'][seat]} cards"
            for seat in (0, 1)
        )
        return [headline, *sides, f"{self.hand_text(position)}; a set is worth {s.set_value(game, self.board[0])}"]
