"""The dice games in a terminal: printing a position, and reading a typed move."""

import re
from collections import Counter
from collections.abc import Sequence

from agents.games.adapter import Data, Refusal
from agents.games.dice.table_positions import holding
from agents.games.dice.wording import box_titles, column_heading, five_in_words, row_titles, rules_lines
from agents.games.texts import LANGUAGES, Texts
from agents.games.typos import folded, nearest, vocabulary
from agents.system.console import console, say, show_table
from general_env.games.dice.game import DiceGame

_NARROWEST, _GAP = 6, 3  # Of a seat's side of the card, in characters.
_WITH_DIGITS = [(f"{digit} of a kind", f"{word}_of_a_kind") for digit, word in enumerate(("three", "four", "five"), 3)]


class DiceTerminal:
    def __init__(self, game: DiceGame, texts: Texts, names: Sequence[str]) -> None:
        self._game, self._text, self._names = game, texts, names
        self._rows, self._titles, rows = (
            row_titles(game, texts),
            box_titles(game, texts),
            [box.name for box in game.rules.boxes],
        )
        titles = [(title, row) for text in map(Texts, LANGUAGES) for row, title in row_titles(game, text).items()]
        words = [*titles, *((box, box) for box in rows), *_WITH_DIGITS]
        self._box_words = [(word, box) for word, box in words if box in rows]
        self._box_of_face = {box.face: box.name for box in game.rules.boxes}

    def rules_text(self) -> str:
        return "\n".join(f"  {line}" for line in rules_lines(self._game, self._text))

    def help_text(self) -> str:
        faces, box = self._game.face_names, self._rows.get("full_house", self._rows[self._game.rules.boxes[-1].name])
        key = "terminal.dice_help" if self._game.columns == 1 else "terminal.columns_help"
        return self._text(key, faces=f"{faces[4]} {faces[4]}", box=box)

    def print_position(self, shown: Data, scores: Sequence[int]) -> None:
        self._print_card(shown, scores)
        if shown["roll"]:
            faces = [self._game.show_faces([face]) for face in shown["dice"]]
            dice = "  ".join(f"[{face}]" if held else face for face, held in zip(faces, shown["locked"], strict=True))
            status = self._text("dice.throw", roll=shown["roll"], rolls=self._game.rules.rolls)
            say(f"\n{self._text('dice.round', round=shown['round'])}, {status}:   {dice}")
        for note in shown["notes"]:
            say(five_in_words(self._game, f"dice.note.{note}", self._text))

    def _print_card(self, shown: Data, scores: Sequence[int]) -> None:
        """As many seats side by side as fit the terminal, and the others below."""
        titles = [*self._rows.values(), self._text("dice.total")]
        if self._game.columns > 1:
            titles = ["", *titles[:-1], self._text("dice.column_total"), titles[-1]]
        titles += [self._text("dice.game_points")] * ("game_points" in shown)
        columns = [self._cells(shown, seat, score) for seat, score in enumerate(scores)]
        widest = max(len(cell) for cells in columns for cell in cells)
        at_once = max((console().width - max(map(len, titles))) // (max(widest, _NARROWEST) + _GAP), 1)
        for first in range(0, len(scores), at_once):
            part = slice(first, first + at_once)
            show_table(["", *self._names[part]], zip(titles, *columns[part], strict=True))

    def _cells(self, shown: Data, seat: int, score: int) -> list[str]:
        """A seat's side of the card, with all its columns in each cell. The mover's has the offers."""
        game, cards = self._game, shown["cards"]
        is_mover = seat == min(range(len(cards)), key=lambda other: len(cards[other]))

        def entry(box: str) -> object:
            if box in shown["bonuses"]:
                return shown["bonuses"][box][seat]
            return f"({shown['offers'][box]})" if is_mover and box in shown["offers"] else cards[seat].get(box, "-")

        lines = [[entry(game.name_in(row, column)) for column in range(game.columns)] for row in self._rows]
        if game.columns > 1:
            lines = [[column_heading(game, at) for at in range(game.columns)], *lines, shown["column_totals"][seat]]
        width = max(len(str(one)) for line in lines for one in line)
        points = [shown["game_points"][seat]] if "game_points" in shown else []
        return [*(" ".join(f"{one:>{width}}" for one in line) for line in lines), *map(str, [score, *points])]

    def situation(self, shown: Data) -> str:
        return self._game.show_faces(sorted(shown["dice"]))

    def move_text(self, move: Data) -> str:
        if "record" in move:
            key = "dice.move.record_with_bonus" if "bonus" in move else "dice.move.record"
            return self._text(key, box=self._titles[move["record"]], points=move["points"], bonus=move.get("bonus"))
        faces = self._game.show_faces(move["faces"])
        return self._text("dice.move.hold", faces=faces) if faces else self._text("dice.move.throw_all")

    def read_move(self, typed: str, shown: Data) -> Data | None:
        """With several columns, a record ends in its column's number, unless only one of them takes that box."""
        game, (words, _, last) = self._game, typed.rpartition(" ")
        words = words.removesuffix(" " + folded(self._text("dice.in_column", box="", number="")))
        columns = [column for column in range(game.columns) if str(column + 1) == last and game.columns > 1]
        if not (columns and "record" in (move := self._read_without_column(words, shown) or {})):
            move, columns = self._read_without_column(typed, shown) or {}, list(range(game.columns))
        if "record" not in move:
            return move or None
        boxes = [game.name_in(move["record"], column) for column in columns]
        offered = [box for box in boxes if box in shown["offers"]] or boxes[:1]
        if len(offered) > 1:
            example = {"box": self._rows[move["record"]], "number": game.column_of(offered[0]) + 1}
            raise Refusal("malformed", self._text("terminal.which_column", **example))
        return {"record": offered[0]}

    def _read_without_column(self, typed: str, shown: Data) -> Data | None:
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
