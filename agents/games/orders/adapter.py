"""Orders at the table: supply, stars, bonuses and spots on the map, and the support board."""

from collections.abc import Sequence

from agents.games.adapter import Data, Played
from agents.games.maps.adapter import MapAdapter, holdings
from agents.games.orders.heuristic import Heuristic
from general_env.games.orders import state as s
from general_env.games.orders.game import Orders
from general_env.games.orders.map_file import BONUSES

_RAISED_BY = {"reinforce": s.DEPOT, "plan": s.STAFF, "plan_initiative": s.STAFF}


class OrdersAdapter(MapAdapter):
    name = "orders"
    heuristic = Heuristic
    resting = ("turn", "over")
    not_logged = ("pass", "done", "no_card", "keep", "send")

    game: Orders

    def fixtures(self) -> Data:
        own = self.game.map
        printed = {area.bonus for area in own.areas.values()}
        return super().fixtures() | {
            "deck": [card for card, copies in own.cards if copies],
            "tokens": [bonus for bonus in BONUSES if bonus in {*own.tokens, *printed}],
            "orders": list(dict.fromkeys(spot.action for spot in self.game.spots)),
        }

    def scene(self, public: Data) -> Data:
        game, places, homes = self.game, holdings(public["pieces"]), self.game.map.homes()
        for index, place in enumerate(places):
            place["cut_off"] = place["seat"] is not None and not public["supply"][place["seat"]][index]
            place["notes"] = ["orders.headquarters"] * (index in homes)
            if index < len(game.lands):
                area, bonus = game.lands[index], public["area_bonus"][index]
                place["stars"] = area.stars
                place["notes"] += [f"bonus.{BONUSES[bonus]}"] * (bonus >= 0)
                place["notes"] += ["orders.no_drop"] * area.no_drop
        spots = [
            {
                "move": game.order_at(index, public["mover"]),
                "colour": spot.seat if spot.seat >= 0 else None,
                "taken": next((seat for seat in (0, 1) if public["spots"][seat][index]), None),
            }
            for index, spot in enumerate(game.spots)
        ]
        prompt = {
            "round": min(game.rules.rounds - public["rounds_left"] + 1, game.rules.rounds),
            "rounds": game.rules.rounds,
            "place": self.name_of(public["target"]),
            "count": public["incoming"] or public["dice"],
            **{key: public[key] for key in ("to_place", "recalls", "hits")},
        }
        sides = [self._side(public, seat) for seat in (0, 1)]
        prompt["fewer"] = min(stars := [side["stars"] for side in sides])
        scene = {
            "places": places,
            "spots": spots,
            "sides": sides,
            "prompt": prompt,
        }
        why = "_headquarters" if public["rounds_left"] else "_initiative" if stars[0] == stars[1] else ""
        return scene | ({"ending": f"orders.won{why}"} if self.mover(public) is None else {})

    def question(self, position: Data, offered: set[str]) -> str:
        phase = self.phase(position)
        if phase in ("target", "send"):
            return f"{phase}_{self.game.spots[position['spot']].action}"
        if phase == "turn":
            return phase if offered & {*s.ORDERS, "plan_initiative"} else "turn_idle"
        return f"{phase}_without" if phase in ("card", "ambush", "dig_in") and "play" not in offered else phase

    def log(self, recent: Sequence[Played], after: Data) -> list[Data]:
        """The pieces that go to or from one place share a line."""
        lines: list[Data] = []
        counted: dict[object, Data] = {}
        for line in super().log(recent, after):
            if (move := line["move"]).get("action") not in ("place", "recall"):
                counted.clear()
                lines.append(line)
                continue
            if (key := (move["action"], move["place"])) not in counted:
                counted[key] = move
                lines.append(line)
            counted[key]["count"] = counted[key].get("count", 0) + 1
        return lines

    def choices(self, position: Data) -> list[Data]:
        """A bonus's troops or cards come on top of those that a spot shows."""
        state, board, seat = self.game.layout.from_data(position)[0], self.game.board[0], position["mover"]
        extras = {order: int(s.bonus(state, board, seat, kind)) for order, kind in _RAISED_BY.items()}
        return [choice | {"extra": extras.get(choice["move"]["action"], 0)} for choice in super().choices(position)]

    def _side(self, public: Data, seat: int) -> Data:
        troops, planes = public["reserve"][seat]
        return {
            "stars": s.stars(self.public_state(public), self.game.board[0], seat),
            "commanders": public["commanders"][seat],
            "troops": troops,
            **({"planes": planes} if self.game.regions else {}),
            "cards": public["hand_sizes"][seat],
            "initiative": public["initiative"] == seat,
            "passed": bool(public["passed"][seat]),
        }
