"""Orders behind the `Game` protocol."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from general_env.compiling import compiled
from general_env.errors import UserError
from general_env.game import Position, State, View
from general_env.games.maps.chance import new_chance
from general_env.games.maps.game import MapGame, Words, shared_keys, viewers
from general_env.games.maps.kernels import map_kernels, result_of_a_duel
from general_env.games.maps.layout import ONE_HOT, Key, Layout, Sides
from general_env.games.maps.picture import Colours, Mark
from general_env.games.orders import features, legal, rounds, step
from general_env.games.orders import state as s
from general_env.games.orders.events import EVENTS
from general_env.games.orders.graph import orders_graph
from general_env.games.orders.map_file import BONUSES, COLOURS, Area
from general_env.games.orders.rules import MAX_PIECES, OrdersRules
from general_env.graph import Graph

# What action 0 is, where it is not "done".
_ENDINGS = {"turn": "pass", "card": "no_card", "ambush": "no_card", "dig_in": "no_card", "rethrow": "keep"}


class Orders(MapGame):
    id = "Orders-v0"
    title = "Orders"
    rules_type = OrdersRules
    reasons = legal.REASONS
    vector_bound = float(MAX_PIECES)
    phases, cards, events = s.PHASES, s.CARDS, EVENTS
    colours = Colours("#f1dc8e", "#8f6a00"), Colours("#9db9e6", "#2457a6")
    make_moves = step.make_moves
    kernels = map_kernels(step.make_moves, legal.fill_reasons, result_of_a_duel, s.OVER)
    needed: ClassVar[Mapping[str, Sequence[int]]] = {
        "spot": range(s.TARGET, s.WITHDRAW),
        "target": (s.SEND, s.CARD, s.MAY_AMBUSH, s.RETHROW, s.MAY_DIG_IN),
    }
    wording: ClassVar[Mapping[str, str]] = {
        "pass": "pass",
        "done": "move no more",
        "no_card": "play no card",
        "keep": "keep the dice",
        "play": "play {card}",
        "rethrow": "spend {card} to throw again",
        "advance": "advance into {place}",
        "paradrop": "paradrop from {place}",
        "barrage": "barrage from {place}",
        "fly": "fly into {place}",
        "bomb": "bomb from {place}",
        "reinforce": "reinforce with {count}",
        "plan": "plan for {count} cards",
        "plan_initiative": "plan for the initiative",
        "take_off": "take off with {count}",
        "target": "target {place}",
        "send": "send one from {place}",
        "recall": "take one back from {place}",
        "place": "place one in {place}",
    }

    rules: OrdersRules
    lands: list[Area]

    def __init__(self, rules: OrdersRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.names, self.lands = [*self.map.areas, *self.map.zones], list(self.map.areas.values())
        self.board, self.borders, self.spots = s.new_board(rules), self.map.borders(), self.map.all_spots()
        areas, places, zones = len(self.lands), len(self.names), np.array(self.map.zone_of_each())
        self.regions = {self.names[zone]: np.flatnonzero(zones == zone).tolist() for zone in range(areas, places)}
        self.n_actions = s.FIRST_SPOT + len(self.spots) + len(s.PICKS) * places
        keys = [
            *shared_keys(len(s.PHASES), len(s.CARDS), MAX_PIECES, self.players),
            *(Key(name, 1) for name in ("active", "initiative", "blitzed")),
            Key("rounds_left", MAX_PIECES, unit=4),
            Key("pieces", MAX_PIECES, Sides.EACH, places, unit=4),
            Key("supply", 1, Sides.EACH, places),
            Key("area_bonus", len(BONUSES) - 1, size=areas, low=-1, unit=ONE_HOT),
            Key("bonuses", 1, Sides.EACH, len(BONUSES)),
            Key("spots", 1, Sides.EACH, len(self.spots)),
            Key("reserve", MAX_PIECES, Sides.EACH, 2, unit=16),
            *(Key(name, MAX_PIECES, Sides.EACH, unit=4) for name in ("commanders", "standby")),
            *(Key(name, 1, Sides.EACH) for name in ("signals", "passed")),
            Key("support_used", 1, Sides.EACH, 3),
            Key("spot", len(self.spots) - 1, low=-1, unit=ONE_HOT),
            Key("target", places - 1, low=-1, unit=ONE_HOT),
            *(Key(name, MAX_PIECES, unit=4) for name in ("incoming", "to_place", "recalls", "dice", "hits")),
        ]
        self.layout = Layout(s.STATE, keys, self.players)
        self.view_space = self.layout.space

    def start(self, games: int, rng: np.random.Generator) -> State:
        state = np.zeros(games, s.STATE)
        rounds.start(state, self.board, new_chance(rng))
        return state

    def scores(self, state: State) -> np.ndarray:
        """The stars in supply."""
        return _stars(state, self.board)

    def check_view(self, view: View) -> None:
        super().check_view(view)
        if view["pieces"].all(axis=1).any() or (view["supply"] > view["pieces"]).any():
            raise UserError("no place holds 'pieces' of both players, or is in 'supply' without any")

    def features(self, view: View) -> np.ndarray:
        out = np.zeros((len(view["seat"]), features.width(self.board[0])), np.float32)
        features.fill_features(self.layout.known(view), self.board, viewers(view), out)
        return out

    def graph(self) -> Graph:
        return orders_graph(self.map)

    def side(self, seat: int) -> str:
        return COLOURS[seat]

    def move(self, position: Position, action: int) -> Words:
        if action >= s.FIRST_SPOT + len(self.spots):
            kind, place = divmod(action - s.FIRST_SPOT - len(self.spots), len(self.names))
            return {"action": s.PICKS[kind], "place": self.names[place]}
        if action >= s.FIRST_SPOT:
            withdrawn = {"withdraw": True} if self.phase(position) == "withdraw" else {}
            return self.order_at(action - s.FIRST_SPOT, position["mover"][0]) | withdrawn
        if action == s.DONE:
            return {"action": _ENDINGS.get(self.phase(position), "done")}
        return {"action": "play" if action < s.SPEND else "rethrow", "card": s.CARDS[(action - s.PLAY) % len(s.CARDS)]}

    def order_at(self, index: int, seat: int) -> Words:
        spot = self.spots[index]
        if spot.place >= 0:
            return {"action": spot.action, "place": self.names[spot.place]}
        return {"action": "plan_initiative" if spot.initiative else spot.action, "count": spot.amounts[seat]}

    def action_name(self, position: Position, action: int) -> str:
        name = super().action_name(position, action)
        return f"withdraw from: {name}" if "withdraw" in self.move(position, action) else name

    def marks(self, position: Position) -> list[Mark]:
        game, marks = self.known(position), []
        for place, name in enumerate(self.names):
            seat = int(pieces.argmax()) if (pieces := game["pieces"][:, place]).any() else None
            notes = ["HQ"] * (place in self.board["home"][0, :, s.TROOPS])
            if place < len(self.lands):
                bonus = game["area_bonus"][place]
                notes += ["*" * self.lands[place].stars, BONUSES[bonus].replace("_", " ") if bonus >= 0 else ""]
            notes += ["cut off"] * (seat is not None and not game["supply"][seat, place])
            notes += ["target"] * int(place == game["target"])
            marks.append(Mark(name, seat, int(pieces.max()), " ".join(filter(None, notes))))
        return marks

    def text(self, position: Position) -> str:
        taken = self.known(position)["spots"][:, : len(self.spots)]
        orders = ((self.side(seat), self.order_at(spot, seat)) for seat, spot in zip(*np.nonzero(taken), strict=True))
        told = ", ".join(f"{side} on {self.wording[order['action']].format_map(order)}" for side, order in orders)
        return f"{super().text(position)}\ncommanders: {told or 'none'}"

    def status(self, position: Position) -> list[str]:
        game = self.known(position)
        if game["phase"] == s.OVER:
            headline = f"{self.side(game['winner'])} has won"
        else:
            doing, number = self.phase(position).replace("_", " "), self.rules.rounds - game["rounds_left"] + 1
            counts = "".join(f", {key} {game[key]}" for key in ("incoming", "to_place", "dice", "hits") if game[key])
            headline = f"round {number}, {self.side(game['mover'])}: {doing}{counts.replace('_', ' ')}"
        sides = (
            f"{self.side(seat)}: {s.stars(game, self.board[0], seat)} stars, {game['commanders'][seat]} commanders, "
            f"{game['standby'][seat]} on standby, {game['reserve'][seat, s.TROOPS]} troops"
            + f" and {game['reserve'][seat, s.PLANES]} planes" * bool(self.regions)
            + f" in reserve, {game['hand_sizes'][seat]} cards"
            + ", the initiative" * int(game["initiative"] == seat)
            + ", passed" * game["passed"][seat]
            for seat in (0, 1)
        )
        zones = self.marks(position)[len(self.lands) :]
        air = "; ".join(f"{z.name} {self.side(z.seat)} {z.pieces}" for z in zones if z.seat is not None)
        return [headline, *sides, self.hand_text(position), *[f"planes: {air}"] * bool(air)]


@compiled
def _stars(state: np.ndarray, boards: np.ndarray) -> np.ndarray:
    points = np.empty((len(state), 2))
    for index, game in enumerate(state):
        points[index, 0], points[index, 1] = s.stars(game, boards[0], 0), s.stars(game, boards[0], 1)
    return points
