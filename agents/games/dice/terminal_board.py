"""The dice games in a terminal: printing a position, and reading a typed move."""

import re
from collections import Counter
from collections.abc import Sequence

from agents.console import say, show_table
from agents.games.dice.table_positions import holding
from agents.table.board import Data
from agents.table.texts import LANGUAGES, Texts
from agents.table.typos import folded, nearest
from general_env.games.dice.actions import BOXES, FACE_BOXES
from general_env.games.dice.game import DiceGame


class DiceTerminalBoard:
    def __init__(self, game: DiceGame, texts: Texts) -> None:
        self._game, self._text = game, texts
        catalogues = [Texts(language) for language in LANGUAGES]
        self._box_words = [(box, box) for box in BOXES] + [
            (self._box(box, text), box) for text in catalogues for box in BOXES
        ]
        self._verbs = [
            (word, verb)
            for text in catalogues
            for verb in ("hold", "record")
            for word in text(f"terminal.{verb}").split()
        ]

    def help_text(self) -> str:
        faces = self._game.face_names
        return self._text("terminal.dice_help", faces=f"{faces[4]} {faces[4]}", box=self._box("full_house").lower())

    def print_position(self, shown: Data, scores: Sequence[int], names: Sequence[str]) -> None:
        rows = [
            [
                self._box(box),
                *(card.get(box, "") for card in shown["cards"]),
                f"({shown['offers'][box]})" if box in shown["offers"] else "",
            ]
            for box in BOXES
        ]
        show_table(["", *names, ""], [*rows, [self._text("dice.total"), *scores, ""]])
        if shown["roll"]:
            faces = [self._game.show_faces([face]) for face in shown["dice"]]
            dice = "  ".join(f"[{face}]" if held else face for face, held in zip(faces, shown["locked"], strict=True))
            status = self._text("dice.throw", roll=shown["roll"], rolls=self._game.rules.rolls)
            say(f"\n{self._text('dice.round', round=shown['round'])}, {status}:   {dice}")

    def situation(self, shown: Data) -> str:
        return self._game.show_faces(sorted(shown["dice"]))

    def move_text(self, move: Data) -> str:
        if "record" in move:
            return self._text("dice.move.record", box=self._box(move["record"]), points=move["points"])
        faces = self._game.show_faces(move["faces"])
        return self._text("dice.move.hold", faces=faces) if faces else self._text("dice.move.throw_all")

    def read_move(self, typed: str, shown: Data) -> Data | None:
        """Faces hold, and a box's name records. Either may follow a verb, and "record 6" means the sixes."""
        first, rest = re.fullmatch(r"([^\W\d]*) ?(.*)", typed).groups()  # type: ignore[union-attr]
        verb = None if nearest(typed, self._box_words) or self._faces(typed) else nearest(first, self._verbs)
        subject = rest if verb else typed
        faces = self._faces(subject)
        if verb == "record" and faces and len(faces) == 1:
            return {"record": FACE_BOXES[faces[0] - 1]}
        if verb != "record" and faces is not None:
            return None if Counter(faces) - Counter(shown["dice"]) else holding(shown, faces)
        if verb == "hold":
            return (
                holding(shown, [])
                if nearest(subject, [(word, "none") for word in self._text("terminal.nothing").split()])
                else None
            )
        box = nearest(subject, self._box_words)
        return {"record": box} if box else None

    def _faces(self, typed: str) -> list[int] | None:
        names = [folded(name) for name in self._game.face_names]
        found = re.findall("|".join(names), typed)
        return [names.index(name) + 1 for name in found] if "".join(found) == typed.replace(" ", "") else None

    def _box(self, box: str, text: Texts | None = None) -> str:
        text, own = text or self._text, f"box.{self._game.id}.{box}"
        return text(own if own in text else f"box.{box}")
