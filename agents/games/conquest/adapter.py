"""Conquest at the table: the odds beside each attack, and a number of armies as one move."""

from collections.abc import Sequence

import numpy as np

from agents.games.adapter import Data, Played, Refusal
from agents.games.conquest.heuristic import Heuristic
from agents.games.maps.adapter import MapAdapter, holdings
from general_env.game import State
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest
from general_env.games.conquest.odds import chance_of_taking

_COUNTING = ("place_count", "occupy", "fortify_count")
_THROWS_SHOWN = 6


class ConquestAdapter(MapAdapter):
    name = "conquest"
    heuristic = Heuristic
    resting = ("setup", "trade", "place", "attack", "fortify", "over")
    not_logged = (*s.PICKS, "done", "end_attacks", "add", "add_all", "armies", "back", "threw")

    game: Conquest

    def fixtures(self) -> Data:
        return super().fixtures() | {"bonuses": list(self.game.map.continents.values())}

    def scene(self, public: Data) -> Data:
        game, board = self.public_state(public), self.game.board[0]
        sides = [
            {
                "territories": int(np.count_nonzero(public["armies"][seat])),
                "armies": sum(public["armies"][seat]),
                "income": s.income(game, board, seat),
                "cards": public["hand_sizes"][seat],
            }
            for seat in (0, 1)
        ]
        prompt = {
            "count": public["reserve"][public["mover"]],
            "source": self.name_of(public["source"]),
            "place": self.name_of(public["target"]),
            "turns": public["turns_left"],
            "value": s.set_value(game, board),
        }
        ending = {"ending": "conquest.drawn" if public["winner"] < 0 else "conquest.won"}
        return {"places": holdings(public["armies"]), "sides": sides, "prompt": prompt} | (
            ending if self.mover(public) is None else {}
        )

    def choices(self, position: Data) -> list[Data]:
        if self.phase(position) in _COUNTING:
            allowed = self._amounts(position)
            return [{"move": {"action": "armies", "count": allowed[-1]}, "least": allowed[0]}]
        choices, own = super().choices(position), position["mover"]
        for choice in choices if self.phase(position) == "target" else ():
            defenders = position["armies"][1 - own][self.game.names.index(choice["move"]["place"])]
            choice["odds"] = chance_of_taking(
                self.game.rules, position["armies"][own][position["source"]] - 1, defenders
            )
        return choices

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        """The search's hint, with each number of armies turned into the total that the table asks for."""
        hint = super().hint(position, rng)
        for ranked in hint["moves"] if self.phase(position) in _COUNTING else ():
            move, moved = ranked["move"], position["moved"]
            totals = {"done": moved, "add_all": self._amounts(position)[-1], "add": moved + move.get("count", 0)}
            ranked["move"] = {"action": "at_least" if "count" in move else "armies", "count": totals[move["action"]]}
        return hint

    def log(self, recent: Sequence[Played]) -> list[Data]:
        """The usual log, with each battle's last throws added to its line."""
        lines = super().log(recent)
        throws = {played.number: [e for e in played.move["events"] if e["event"] == "threw"] for played in recent}
        for line in lines:
            if line["move"].get("event") == "fought":
                last = throws[line["number"]][-_THROWS_SHOWN:]
                dice = [[str(throw[side]).rstrip("0") for side in ("attack", "defence")] for throw in last]
                line["move"] = line["move"] | {"throws": dice, "dice": " : ".join(map(" ".join, dice[-1]))}
        return lines

    def carry_out(self, position: Data, state: State, move: Data, rng: np.random.Generator) -> tuple[Data, list[Data]]:
        if move.keys() != {"action", "count"} or move["action"] != "armies" or self.phase(position) not in _COUNTING:
            return super().carry_out(position, state, move, rng)
        allowed, count = self._amounts(position), move["count"]
        if type(count) is not int or count not in allowed:
            raise Refusal("illegal", f"the number of armies must be from {allowed[0]} to {allowed[-1]}")
        while state["moved"][0] < count < allowed[-1]:
            power = min((count - int(state["moved"][0])).bit_length(), s.N_POWERS) - 1
            self.game.step(state, np.array([s.ADD_POWER + power]), rng)
        return move, self.game.narrated_step(state, s.ADD_ALL if count == allowed[-1] else s.DONE, rng)

    def _amounts(self, position: Data) -> range:
        """The legal numbers of armies for the move under way, counting those that have already moved."""
        return range(
            max(position["moved"], 1), position["moved"] + s.movable(self.game.layout.from_data(position)[0]) + 1
        )
