"""Orders at the table: supply, stars, bonuses and spots on the map, and the support board."""

from agents.games.adapter import Data
from agents.games.maps.adapter import MapAdapter, holdings
from agents.games.orders.heuristic import Heuristic
from general_env.games.orders import state as s
from general_env.games.orders.game import Orders
from general_env.games.orders.map_file import BONUSES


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
        scene = {
            "places": places,
            "spots": spots,
            "sides": [self._side(public, seat) for seat in (0, 1)],
            "prompt": prompt,
        }
        ending = "orders.won_headquarters" if public["rounds_left"] else "orders.won"
        return scene | ({"ending": ending} if self.mover(public) is None else {})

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
