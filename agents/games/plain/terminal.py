"""A game in plain Python in a terminal: its own text, and its choices by number or by name."""

import textwrap
from collections.abc import Sequence

from agents.games.adapter import Data
from agents.games.plain.adapter import about
from agents.games.texts import Texts
from agents.games.typos import folded, nearest
from agents.system.console import say
from general_env.games.plain.game import LoopedGame


class PlainTerminal:
    def __init__(self, game: LoopedGame, texts: Texts, names: Sequence[str]) -> None:
        self._game, self._text = game, texts

    def rules_text(self) -> str:
        return textwrap.indent(about(self._game), "  ")

    def help_text(self) -> str:
        return self._text("terminal.plain_help")

    def print_position(self, shown: Data, scores: Sequence[int]) -> None:
        say(shown["text"])
        say("   ".join(f"{number}) {choice['name']}" for number, choice in enumerate(shown["choices"], start=1)))

    def situation(self, shown: Data) -> str:
        return ""

    def move_text(self, move: Data) -> str:
        return self._text("plain.sealed") if move.get("sealed") else move["name"]

    def read_move(self, typed: str, shown: Data) -> Data | None:
        by_name = {folded(choice["name"]): choice for choice in shown["choices"]}
        by_number = {str(number): choice for number, choice in enumerate(shown["choices"], start=1)}
        guess = nearest(typed, [(name, name) for name in by_name])
        return (by_number | by_name).get(typed) or by_name.get(guess or "")
