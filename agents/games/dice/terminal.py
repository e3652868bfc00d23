"""The dice games in a terminal: printing a position, and reading a typed move."""

import re
from collections import Counter
from collections.abc import Sequence

from agents.games.adapter import Data
from agents.games.dice.table_positions import holding
from agents.games.dice.wording import five_in_words, row_titles, rules_lines
from agents.games.texts import LANGUAGES, Texts
from agents.games.typos import folded, nearest, vocabulary
from agents.system.console import say, show_table
from general_env.games.dice.game import DiceGame

_WITH_DIGITS = [(f"{digit} of a kind", f"{word}_of_a_kind") for digit, word in enumerate(("three", "four", "five"), 3)]


class DiceTerminal:
    def __init__(self, game: DiceGame, texts: Texts, names: Sequence[str]) -> None:
        self._game, self._text, self._names = game, texts, names
        self._titles = row_titles(game, texts)
        titles = [(title, row) for text in map(Texts, LANGUAGES) for row, title in row_titles(game, text).items()]
        words = [*titles, *((box, box) for box in game.boxes), *_WITH_DIGITS]
        self._box_words = [(word, box) for word, box in words if box in game.boxes]
        self._box_of_face = {box.face: box.name for box in game.rules.boxes}

    def rules_text(self) -> str:
        return "\n".join(f"  {line}" for line in rules_lines(self._game, self._text))

    def help_text(self) -> str:
        faces, box = self._game.face_names, self._titles.get("full_house", self._titles[self._game.boxes[-1]])
        return self._text("terminal.dice_help", faces=f"{faces[4]} {faces[4]}", box=box)

    def print_position(self, shown: Data, scores: Sequence[int]) -> None:
        rows = [
            [
                title,
                *(shown["bonuses"].get(row) or (card.get(row, "") for card in shown["cards"])),
                f"({shown['offers'][row]})" if row in shown["offers"] else "",
            ]
            for row, title in self._titles.items()
        ]
        show_table(["", *self._names, ""], [*rows, [self._text("dice.total"), *scores, ""]])
        if shown["roll"]:
            faces = [self._game.show_faces([face]) for face in shown["dice"]]
            dice = "  ".join(f"[{face}]" if held else face for face, held in zip(faces, shown["locked"], strict=True))
            status = self._text("dice.throw", roll=shown["roll"], rolls=self._game.rules.rolls)
            say(f"\n{self._text('dice.round', round=shown['round'])}, {status}:   {dice}")
        for note in shown["notes"]:
            say(five_in_words(self._game, f"dice.note.{note}", self._text))

    def situation(self, shown: Data) -> str:
        return self._game.show_faces(sorted(shown["dice"]))

    def move_text(self, move: Data) -> str:
        if "record" in move:
            key = "dice.move.record_with_bonus" if "bonus" in move else "dice.move.record"
            return self._text(key, box=self._titles[move["record"]], points=move["points"], bonus=move.get("bonus"))
        faces = self._game.show_faces(move["faces"])
        return self._text("dice.move.hold", faces=faces) if faces else self._text("dice.move.throw_all")

    def read_move(self, typed: str, shown: Data) -> Data | None:
        """Typed faces are held, and a typed box is recorded. "roll 1 2" throws those two; "record 6" takes sixes."""
        first, rest = re.findall(r"([^\W\d]*) ?(.*)", typed)[0]
        verb = None if self._faces(typed) else nearest(first, vocabulary("hold", "throw", "record"))
        subject = rest if verb else typed
        faces, dice = self._faces(subject), Counter[int](shown["dice"])
        if verb == "record" and len(faces) == 1:
            return {"record": self._box_of_face[faces[0]]} if faces[0] in self._box_of_face else None
        if verb != "record" and faces:
            held = (dice - Counter(faces)).elements() if verb == "throw" else faces
            return None if Counter(faces) - dice else holding(shown, list(held))
        if verb == "throw":
            return holding(shown, []) if not subject or nearest(subject, vocabulary("all")) else None
        if verb == "hold" and nearest(subject, vocabulary("nothing")):
            return holding(shown, [])
        box = nearest(subject, self._box_words)
        if verb == "hold":  # As in "keep fives".
            faces = [face for face in shown["dice"] if box and self._box_of_face.get(face) == box]
            return holding(shown, faces) if faces else None
        return {"record": box} if box else None

    def _faces(self, typed: str) -> list[int]:
        names = [folded(name) for name in self._game.face_names]
        found = re.findall("|".join(names), typed)
        return [names.index(name) + 1 for name in found] if "".join(found) == typed.replace(" ", "") else []
