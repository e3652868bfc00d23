"""The dice games in a terminal: printing a position, and reading a typed move."""

import re
from collections import Counter
from collections.abc import Sequence

from agents.games.adapter import Data
from agents.games.dice.table_positions import holding
from agents.games.texts import LANGUAGES, Texts
from agents.games.typos import folded, nearest, vocabulary
from agents.system.console import say, show_table
from general_env.games.dice.actions import BOXES, FACE_BOXES
from general_env.games.dice.game import DiceGame


class DiceTerminal:
    def __init__(self, game: DiceGame, texts: Texts) -> None:
        self._game, self._text = game, texts
        titles = [(self._box(box, text), box) for text in map(Texts, LANGUAGES) for box in BOXES]
        self._box_words = [
            *titles,
            *((box, box) for box in BOXES),
            ("4 of a kind", BOXES[-2]),
            ("5 of a kind", BOXES[-1]),
        ]

    def rules_text(self) -> str:
        rules, text = self._game.rules, self._text
        prizes = (f"{self._box(box)} {points}/{getattr(rules.served_points, box)}" for box, points in rules.points)
        runs = ", ".join(self._game.show_faces(run).replace(" ", "-") for run in rules.straights)
        also = ", ".join(map(self._box, rules.five_counts_as))
        lines = [
            text("rules.turn", rolls=rules.rolls),
            text("rules.prizes", prizes=", ".join(prizes)),
            text(f"rules.served.{rules.served}"),
            text("rules.straights", straights=runs) if runs else text("rules.no_straights"),
            text("rules.five", boxes=also) if also else text("rules.five_alone"),
        ]
        return "\n".join(f"  {line}" for line in lines)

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
        """Typed faces are held, and a typed box is recorded. "roll 1 2" throws those two; "record 6" takes sixes."""
        first, rest = re.findall(r"([^\W\d]*) ?(.*)", typed)[0]
        verb = None if self._faces(typed) else nearest(first, vocabulary("hold", "throw", "record"))
        subject = rest if verb else typed
        faces, dice = self._faces(subject), Counter[int](shown["dice"])
        if verb == "record" and len(faces) == 1:
            return {"record": FACE_BOXES[faces[0] - 1]}
        if verb != "record" and faces:
            held = (dice - Counter(faces)).elements() if verb == "throw" else faces
            return None if Counter(faces) - dice else holding(shown, list(held))
        if verb == "throw":
            return holding(shown, []) if not subject or nearest(subject, vocabulary("all")) else None
        if verb == "hold" and nearest(subject, vocabulary("nothing")):
            return holding(shown, [])
        box = nearest(subject, self._box_words)
        if verb == "hold":  # As in "keep fives".
            faces = [face for face in shown["dice"] if FACE_BOXES[face - 1] == box]
            return holding(shown, faces) if faces else None
        return {"record": box} if box else None

    def _faces(self, typed: str) -> list[int]:
        names = [folded(name) for name in self._game.face_names]
        found = re.findall("|".join(names), typed)
        return [names.index(name) + 1 for name in found] if "".join(found) == typed.replace(" ", "") else []

    def _box(self, box: str, text: Texts | None = None) -> str:
        text, own = text or self._text, f"box.{self._game.id}.{box}"
        return text(own if own in text else f"box.{box}")
