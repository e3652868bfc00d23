"""Conquest at the table: the odds beside each attack, and a number of armies as one move."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from agents.games.adapter import Data, Played, Refusal
from agents.games.conquest.heuristic import Heuristic, HeuristicV1
from agents.games.conquest.hunter import Hunter
from agents.games.conquest.planner import CampaignPlanner
from agents.games.conquest.plans import FELLING, likeliest_hunts, plan_of
from agents.games.kit import GUIDED
from agents.games.maps.adapter import MapAdapter, holdings
from agents.players.searcher import Advice, Searcher
from general_env.game import State
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest
from general_env.games.conquest.generated_maps import FEWEST_GENERATED
from general_env.games.conquest.map_file import LargeMap
from general_env.games.conquest.odds import chance_of_taking

_COUNTING = ("place_count", "occupy", "fortify_count")
_PARLEY = ("offer", "accept", "decline", "renounce")
_THROWS_SHOWN = 6
_TRIES = 16  # Of each number of armies in a hint.


class ConquestAdapter(MapAdapter):
    name = "conquest"
    levels: ClassVar[Mapping[str, str]] = {
        "beginner": "random",
        "club": "heuristic",
        "hunter": "hunter",
        "expert": GUIDED,
    }
    heuristic: ClassVar[type[Heuristic]] = Heuristic
    more_baselines: ClassVar[Mapping[str, type[Hunter]]] = {"hunter": Hunter}
    planner = CampaignPlanner
    resting = ("setup", "trade", "place", "attack", "fortify", "over", "answer")
    not_logged = (*s.PICKS, *_PARLEY, "done", "end_attacks", "add", "add_all", "armies", "back", "threw")

    game: Conquest

    def fixtures(self) -> Data:
        return super().fixtures() | {
            "bonuses": list(self.game.map.continents.values()),
            "most_turns": self.game.most_turns,
        }

    def more_rules(self) -> list[str]:
        rules, in_a_group = self.game.rules.settled(self.game.players), self.game.players > 2
        evened_out = rules["first_turn_armies"] < 1 or rules["later_seat_armies"]
        told = {"falling": in_a_group, "alliances": in_a_group and rules["alliances"], "evening_out": evened_out}
        return [
            f"rule.ties.{rules['ties']}",
            *(f"rule.{key}" for key in told if told[key]),
            f"rule.limit.{rules['at_limit']}",
        ]

    def scene(self, public: Data) -> Data:
        game, board = self.public_state(public), self.game.board[0]
        held = s.held_by_continent(game, board)
        sides = [
            {
                "territories": int(held[seat].sum()),
                "armies": sum(public["armies"][seat]),
                "income": s.income(board, held[seat]),
                "cards": public["hand_sizes"][seat],
            }
            for seat in range(self.game.players)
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
        choices, armies = super().choices(position), np.sum(position["armies"], axis=0).tolist()
        for choice in choices if self.phase(position) == "target" else ():
            defenders = armies[self.game.names.index(choice["move"]["place"])]
            choice["odds"] = chance_of_taking(self.game.rules, armies[position["source"]] - 1, defenders)
        return choices

    def question(self, position: Data, offered: set[str]) -> str:
        if (phase := self.phase(position)) != "trade":
            return phase
        if "place" not in offered:
            return "trade_spoils" if position["conquered"] else "trade_forced"
        return "trade" if offered & {"trade", "trade_mixed"} else "place"

    def is_routine(self, position: Data) -> bool:
        return self.phase(position) == "setup"

    def ranked_moves(self, position: Data, search: Searcher, rng: np.random.Generator) -> list[Data]:
        """The table asks for a number of armies at once. So the search's own is set beside a few across the range."""
        if self.phase(position) not in _COUNTING:
            return super().ranked_moves(position, search, rng)
        game, allowed, seat = self.game, self._amounts(position), position["mover"]
        state, seen = game.layout.from_data(position), self.view(position)
        best = search.advice(seen, game.mask(seen), rng, 2)[0]
        action = np.array([best.action])
        while action[0] > s.ADD_ALL:
            game.step(state, action, rng)
            action = search.act(view := game.view(state, game.seat(state)), game.mask(view), rng)
        own = allowed[-1] if action[0] == s.ADD_ALL else int(state["moved"][0])
        counts = dict.fromkeys([own, *np.linspace(allowed[0], allowed[-1], 4).round().astype(int).tolist()])
        moves = [{"action": "armies", "count": count} for count in counts]
        tries = game.state_from({key: rows.repeat(len(moves) * _TRIES, axis=0) for key, rows in seen.items()}, rng)
        for part, move in zip(np.split(tries, len(moves)), moves, strict=True):
            for step in self.actions_of(position, move):
                game.step(part, np.full(_TRIES, step), rng)
        chances = (search.outcomes(tries, rng)[:, seat].reshape(-1, _TRIES).mean(axis=1) + 1) / 2
        first, *others = ({"move": move, "value": value} for move, value in zip(moves, chances.tolist(), strict=True))
        return [first | self.plan_in(position, best), *sorted(others, key=lambda ranked: -ranked["value"])]

    def plan_in(self, position: Data, advice: Advice) -> Data:
        now = self.game.layout.from_data(position)[0]
        plan = None if advice.endings is None else plan_of(self.game, now, advice.endings)
        return {"plan": plan} if plan else {}

    def reviewed_plans(self, positions: Sequence[Data], search: Searcher) -> list[Data]:
        """The turns that the search would have begun with a hunt. It looks at those in which one was likeliest."""
        game, rng = self.game, np.random.default_rng(0)
        state = np.concatenate([game.layout.from_data(position) for position in positions])
        reviewed = []
        for step in likeliest_hunts(game, state):
            view = self.view(positions[step])
            plan = self.plan_in(positions[step], search.advice(view, game.mask(view), rng, 2)[0]).get("plan")
            if plan and plan["action"] in FELLING:
                after = next(iter(state[state["turns_left"] < state["turns_left"][step]]), state[-1])
                reached = plan["player"] not in after["owner"][: len(game.names)]
                reviewed.append({"step": step, "seat": positions[step]["mover"], "plan": plan, "reached": reached})
        return reviewed

    def actions_of(self, position: Data, move: Data) -> list[int]:
        if move["action"] != "armies":
            return super().actions_of(position, move)
        if move["count"] == self._amounts(position)[-1]:
            return [s.ADD_ALL]
        more, actions = move["count"] - position["moved"], []
        while more:
            actions.append(s.ADD_POWER + (power := min(more.bit_length(), s.N_POWERS) - 1))
            more -= 1 << power
        return [*actions, s.DONE]

    def log(self, recent: Sequence[Played], after: Data) -> list[Data]:
        """The usual log, with each battle's defender and last throws added to its line."""
        lines = super().log(recent, after)
        moves = {played.number: played for played in recent}
        for line in lines:
            if line["move"].get("event") == "fought":
                played, place = moves[line["number"]], self.game.names.index(line["move"]["place"])
                last = [event for event in played.move["events"] if event["event"] == "threw"][-_THROWS_SHOWN:]
                defender = next(seat for seat, armies in enumerate(played.position["armies"]) if armies[place])
                dice = [[str(throw[side]).rstrip("0") for side in ("attack", "defence")] for throw in last]
                told = " : ".join(map(" ".join, dice[-1]))
                line["move"] = line["move"] | {"throws": dice, "dice": told, "player": defender}
        return lines

    def carry_out(self, position: Data, state: State, move: Data, rng: np.random.Generator) -> tuple[Data, list[Data]]:
        if move.keys() != {"action", "count"} or move["action"] != "armies" or self.phase(position) not in _COUNTING:
            return super().carry_out(position, state, move, rng)
        allowed, count = self._amounts(position), move["count"]
        if type(count) is not int or count not in allowed:
            raise Refusal("illegal", f"the number of armies must be from {allowed[0]} to {allowed[-1]}")
        *steps, last = self.actions_of(position, move)
        for action in steps:
            self.game.step(state, np.array([action]), rng)
        return move, self.game.narrated_steps(state, np.array([last]), rng)[0]

    def _amounts(self, position: Data) -> range:
        """The legal numbers of armies for the move under way, counting those that have already moved."""
        return range(
            max(position["moved"], 1), position["moved"] + s.movable(self.game.layout.from_data(position)[0]) + 1
        )


class ConquestV1Adapter(ConquestAdapter):
    """Adds who has fallen, who is allied, and how a game ended at the limit."""

    heuristic = HeuristicV1
    moves_logged, lines_logged = 320, 160  # A whole round of six.

    def fixtures(self) -> Data:
        return super().fixtures() | {"generated_sizes": [FEWEST_GENERATED, LargeMap.most_territories]}

    def falls(self, moves: Iterable[tuple[int, Data]]) -> dict[int, int]:
        events = ((number, event) for number, move in moves for event in move["events"])
        return {event["player"]: number for number, event in events if event["event"] == "felled"}

    def scene(self, public: Data) -> Data:
        scene, players = super().scene(public), self.game.players
        talks = players > 2 and self.game.board["alliances"][0]
        for side, betrayals in zip(scene["sides"], public["betrayals"], strict=True):
            side |= ({} if side["territories"] else {"income": 0}) | ({"betrayals": betrayals} if talks else {})
        fallen = [seat for seat, side in enumerate(scene["sides"]) if not side["territories"]]
        scene |= {"fallen": fallen, "alliances": self._alliances(public)}
        if any(public["asking"]):
            scene["prompt"] |= {
                "player": public["asking"].index(1),
                "rounds": int(self.game.board["alliance_rounds"][0]),
            }
        if not public["turns_left"] and not self.game.board["draws_at_limit"][0]:
            held = sorted(side["territories"] for side in scene["sides"])
            why = "tied" if public["winner"] < 0 else "most_territories" if held[-1] > held[-2] else "most_armies"
            scene["ending"] = f"conquest.{why}"
        return scene

    def _alliances(self, public: Data) -> list[Data]:
        """Each one's "state", with the "seat" that offered or renounced it, and the other "player"."""
        alliances = []
        for seat, turns in enumerate(public["alliance_turns"]):
            ally = (seat + public["ally"][seat]) % self.game.players
            if public["renouncing"][seat]:
                alliances.append({"state": "renounced", "seat": seat, "player": ally})
            elif turns and not public["renouncing"][ally]:
                alliances.append({"state": "holds", "seat": seat, "player": ally, "count": turns})
        return alliances
