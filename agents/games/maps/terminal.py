"""A game on a map in a terminal: its places as a table, and its choices by number or by name."""

import itertools
from collections.abc import Sequence
from typing import Any

from agents.games.adapter import Data
from agents.games.maps.adapter import BACK, MapAdapter
from agents.games.texts import Texts
from agents.games.typos import folded, nearest, vocabulary
from agents.system.console import say, show_table


class MapTerminal:
    def __init__(self, adapter: MapAdapter, texts: Texts, names: Sequence[str]) -> None:
        self._game, self._prefix, self._fixtures, self._text = adapter.game, adapter.name, adapter.fixtures(), texts
        self._rules, self._names = self._fixtures["in_force"], names

    def rules_text(self) -> str:
        keys = (f"{self._prefix}.rule.{number}" for number in itertools.count(1))
        lines = [self._text(key, **self._rules) for key in itertools.takewhile(self._text.__contains__, keys)]
        lines += (self._say(key, self._rules) for key in self._fixtures["more_rules"])
        lines += (self._explained("order", order) for order in self._fixtures.get("orders", ()))
        lines += (self._explained("bonus", bonus) for bonus in self._fixtures.get("tokens", ()))
        if bonuses := self._fixtures.get("bonuses"):
            lines.append(", ".join(f"{name} +{bonus}" for name, bonus in zip(self._game.regions, bonuses, strict=True)))
        return "\n".join(f"  {line}" for line in lines)

    def help_text(self) -> str:
        return self._text("terminal.map_help")

    def print_position(self, shown: Data, scores: Sequence[int]) -> None:
        names = self._names
        if not shown["half_made"]:
            headings = (self._text(f"map.{heading}") for heading in ("place", "held", "borders"))
            show_table([*headings, ""], (self._row(shown, index, names) for index in range(len(shown["places"]))))
            say(f"\n{self._say('status', shown['prompt'])}")
            for seat, (colour, side) in enumerate(zip(self._fixtures["colours"], shown["sides"], strict=True)):
                side = {"fallen": True} if seat in shown.get("fallen", ()) else side
                facts = (self._fact(key, value) for key, value in side.items() if value is not False)
                say(f"{names[seat]} ({self._text(f'colour.{colour}')}): {', '.join(facts)}")
            for alliance in shown.get("alliances", ()):
                say(self._say(f"alliance.{alliance['state']}", alliance | {"name": names[alliance["seat"]]}))
        if not shown["choices"]:
            return
        for card in dict.fromkeys(shown["hand"]):
            say(f"  {shown['hand'].count(card)} × {self._explained('card', card)}")
        say(self._say(f"prompt.{shown.get('asks', shown['phase'])}", shown["prompt"]))
        if "least" in (first := shown["choices"][0]):
            say(self._text("terminal.amount", least=first["least"], most=first["move"]["count"]))
            return
        for number, choice in enumerate(shown["choices"], start=1):
            odds = self._text("map.odds", odds=f"{choice['odds']:.0%}") if "odds" in choice else ""
            extra = self._text("map.extra", count=choice["extra"]) if choice.get("extra") else ""
            say(f"{number:4}  {self.move_text(choice['move'])}  {odds}{extra}".rstrip())

    def situation(self, shown: Data) -> str:
        return ""

    def move_text(self, move: Data) -> str:
        form = "did" if "done" in move and "withdraw" not in move else "move"
        text = self._say(f"event.{move['event']}" if "event" in move else f"{form}.{move['action']}", move)
        return (
            self._say("did.withdraw" if "done" in move else "withdraw", {"order": text})
            if move.get("withdraw")
            else text
        )

    def read_move(self, typed: str, shown: Data) -> Data | None:
        """Read a choice's number, or words that only one choice has. Where armies are asked for, read how many."""
        moves = [choice["move"] for choice in shown["choices"]]
        if nearest(typed, vocabulary("back")):
            return BACK
        if "least" in shown["choices"][0] and (typed.isdecimal() or nearest(typed, vocabulary("all"))):
            return moves[0] | ({"count": int(typed)} if typed.isdecimal() else {})
        if typed.isdecimal():
            return moves[int(typed) - 1] if 0 < int(typed) <= len(moves) else None
        labels = [folded(self.move_text(move)) for move in moves]
        if typed in labels:
            return moves[labels.index(typed)]
        found = [
            move
            for move, label in zip(moves, labels, strict=True)
            if all(any(word.startswith(part) for word in label.split()) for part in typed.split())
        ]
        return found[0] if len(found) == 1 else None

    def _row(self, shown: Data, index: int, names: Sequence[str]) -> list[str]:
        place = shown["places"][index]
        notes = [
            *(name for name, members in self._game.regions.items() if index in members),
            "★" * place.get("stars", 0),
        ]
        notes += map(self._text, place.get("notes", ()))
        for spot in shown.get("spots", ()):
            if spot["move"].get("place") == self._game.names[index]:
                order = self._text(f"order.{spot['move']['action']}")
                if spot["taken"] is not None:
                    notes.append(f"[{order}: {names[spot['taken']]}]")
                elif spot["colour"] is not None or spot["move"]["action"] == "bomb":  # Advance and Fly go unlisted.
                    notes.append(order if spot["colour"] is None else f"{order} ({names[spot['colour']]})")
        notes += [self._text("map.cut_off")] * place.get("cut_off", False)
        held = "" if place["seat"] is None else f"{names[place['seat']]} {place['count']}"
        borders = ", ".join(self._game.names[other] for other in self._game.borders[index])
        return [self._game.names[index], held, borders, ", ".join(filter(None, notes))]

    def _fact(self, key: str, value: Any) -> str:
        return self._text(f"side.{key}") + ("" if value is True else f" {value}")

    def _explained(self, kind: str, name: str) -> str:
        title, key = self._text(f"{kind}.{name}"), f"{kind}.{name}.text"
        values = self._rules | {"effect": self._rules.get("effects", {}).get(name)}
        return f"{title}: {self._text(key, **values)}" if key in self._text else title

    def _say(self, key: str, values: Data) -> str:
        card = {"card": self._text(f"card.{values['card']}")} if "card" in values else {}
        player = {"player": self._names[values["player"]]} if "player" in values else {}
        own = f"{self._prefix}.{key}"
        return self._text(own if own in self._text else f"map.{key}", **values | card | player)
