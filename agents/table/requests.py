"""What the routes' requests hold."""

from pathlib import Path as FileName
from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import Base64Bytes, Field

from agents.games.adapter import Refusal, Strict
from agents.table.uploads import over_selected
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import GAMES, canonical_id, game_from
from general_env.settings.document import Document
from general_env.settings.text import text_in

Id = Annotated[int, Path(ge=1, lt=2**63)]
Seat = Annotated[int, Path(ge=0)]


class Person(Strict):
    person: str


class Guest(Strict):
    guest: str


class Machine(Strict):
    agent: str


class Vacancy(Strict):
    open: Literal[True]


class ForGame(Strict):
    env: str
    rules: dict[str, Any] = Field(default_factory=dict)  # Never a path.

    def game(self, seats: int) -> Game:
        try:
            return game_from(self.env, Document(self.rules), seats)
        except UserError as error:
            raise Refusal("rules", str(error)) from None


class NewGame(ForGame):
    seats: list[Person | Guest | Machine | Vacancy]
    hints: bool = False  # Between people, at a shared table.


class Question(ForGame):
    players: int = 1
    position: dict[str, Any]


class RulesFile(ForGame):
    """`rules` are those of the card that is selected."""

    name: Annotated[str, Field(max_length=255)]  # It names the card or map. No file is opened.
    content: Annotated[Base64Bytes, Field(strict=False)]

    def read(self) -> tuple[Game, list[str]]:
        """The game, and any notices about the file."""
        try:
            name = FileName(self.name)
            text, notices = text_in(self.content, name)
            document = GAMES[canonical_id(self.env)].rules_type.uploaded(text, name)
            game = game_from(self.env, over_selected(game_from(self.env, Document(self.rules), None), document), None)
            game.rules.refuse_idle_keys(document)
            return game, notices + document.notices
        except UserError as error:
            raise Refusal("file", str(error)) from None


class AtVersion(Strict):
    version: Annotated[int, Field(ge=0, lt=2**63)]


class Move(AtVersion):
    move: dict[str, Any]


class Advance(AtVersion):
    skip: bool = False


class Try(Strict):
    move: dict[str, Any]


class Name(Strict):
    name: str


class Switch(Strict):
    player: int | None = None


class Renewal(Strict):
    link: Literal["host", "invited"]
