"""What the table needs from a game. Positions and moves are plain data in the game's own words, fit to be stored."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from general_env.errors import UserError
from general_env.game import Game, View

Data = dict[str, Any]


class Refusal(UserError):
    """A request that changed nothing. `code` picks the text that the page shows in the player's language."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Played(NamedTuple):
    """One decision of a game."""

    number: int
    seat: int
    position: Data
    move: Data
    thought: Data | None  # What a trained agent made of the position.


class Achievement(NamedTuple):
    name: str
    feat: str  # It is earned once this feat's value reaches the goal.
    goal: int


class Feats(NamedTuple):
    bests: Mapping[str, int]  # A player's highest is kept.
    counts: Mapping[str, int]  # These add up.


class Coach(Protocol):
    """Prices moves exactly, so only a solved game has one."""

    def rank(self, position: Data) -> Data:
        """{"unit", "moves"}: each distinct move with its "value" and "cost", best first."""

    def judge(self, position: Data, move: Data) -> Data:
        """The ranking, with this move's "cost" and whether it is "good"."""

    def chart(self, history: Sequence[Played]) -> Data:
        """{"unit", "solving", "series"}: for each seat, its prospects at the start and after each move."""

    def review(self, history: Sequence[Played], seat: int) -> Data:
        """A seat's "mistakes" and "points_lost", and its "result" as "start", "luck", "skill" and "opponent"."""


class Aids(Protocol):
    """For those who play at a real table."""

    def typed_position(self, typed: Data) -> Data:
        """A position as they typed it, checked."""

    def freestyle(self, request: Data, rng: np.random.Generator) -> Data:
        """The game's chance, without its score."""


class Adapter(Hashable, Protocol):
    name: str  # Of its folder in static/boards.
    levels: ClassVar[Mapping[str, str]]  # The agent for each level.
    achievements: ClassVar[Sequence[Achievement]]
    moves_logged: ClassVar[int]

    @property
    def game(self) -> Game: ...

    @property
    def coach(self) -> Coach | None: ...

    @property
    def aids(self) -> Aids | None: ...

    def fixtures(self) -> Data:
        """What the page needs that is the same in every position."""

    def artwork(self) -> Data:
        """The same, where it is too large to send with every move."""

    def start(self, rng: np.random.Generator) -> Data: ...

    def mover(self, position: Data) -> int | None:
        """None once the game is over."""

    def standing(self, position: Data) -> tuple[list[int], list[int]]:
        """Each seat's score, and the seats that have won."""

    def show(self, position: Data, viewer: int | None = None) -> Data:
        """All that the page may know of a position, with the secrets of the viewer's seat alone."""

    def exported(self, position: Data) -> Data:
        """A position before a move, without anyone's secrets."""

    def log(self, recent: Sequence[Played]) -> list[Data]:
        """What to tell of these moves. Each line has the move's "number", a "seat", and a "move" to put in words."""

    def half_made(self, position: Data) -> bool:
        """Whether the mover is in the midst of a move, where an agent need not pause."""

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        """As `Coach.rank`, or without the costs where the values are estimates."""

    def forced_move(self, position: Data) -> Data | None:
        """A move that must be made and decides nothing, such as a turn's first throw."""

    def view(self, position: Data) -> View: ...

    def move_for(self, position: Data, action: int) -> Data: ...

    def play(self, position: Data, move: Data, rng: np.random.Generator) -> tuple[Data, Data]:
        """The next position, and the move as it is stored. Raises a `Refusal` for a bad one."""

    def feats(self, before: Data, move: Data, after: Data) -> Feats: ...

    def agent_for_now(self, name: str) -> str:
        """Another agent's name, while the one that was asked for is not ready."""


class TerminalAdapter(Protocol):
    def rules_text(self) -> str: ...

    def help_text(self) -> str: ...

    def print_position(self, shown: Data, scores: Sequence[int], names: Sequence[str]) -> None: ...

    def situation(self, shown: Data) -> str:
        """In a few words, to stand before a move. It may be empty."""

    def move_text(self, move: Data) -> str: ...

    def read_move(self, typed: str, shown: Data) -> Data | None: ...
