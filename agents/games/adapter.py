"""What the table needs from a game. Positions and moves are JSON data in the game's own terms, ready to be stored."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict

from general_env.errors import UserError
from general_env.game import Game, View

Data = dict[str, Any]


class Strict(BaseModel):
    """What a request holds: no unknown key, and no value converted from another type."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Refusal(UserError):
    """A refused request, which changed nothing. `code` picks the text that the page shows in the player's language."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Played(NamedTuple):
    """One decision of a game."""

    number: int
    seat: int
    position: Data
    move: Data
    thought: Data | None  # A trained agent's favourite moves in the position, with their values.


class Basis(NamedTuple):
    """The card or map of a set of rules, and the house rules on top of it."""

    name: str  # If it is someone's own, this stands in for the name of its file.
    changes: Data  # What differs from the standard, by dotted key.
    own: object = None  # Someone's own boxes or map, as JSON data.
    named: str = "{}"  # Makes a name of its file's.
    taken: frozenset[str] = frozenset()  # The names of the bundled ones.


class Achievement(NamedTuple):
    name: str
    feat: str  # The achievement is earned once this feat's value reaches the goal.
    goal: int


class Feats(NamedTuple):
    bests: Mapping[str, int]  # For each of these feats, a player's highest value is kept.
    counts: Mapping[str, int]  # For each of these feats, a player's values add up.


class Coach(Protocol):
    """Tells what each move is worth. Its answers say whether they are "estimated"."""

    @property
    def unit(self) -> str:
        """What it counts in for now: "points", "chances", or "stakes" for a share of the game points."""

    @property
    def is_ready(self) -> bool:
        """False until it has been asked once, which may take a while."""

    @property
    def must_learn_first(self) -> bool:
        """Whether any question but `chart` would wait for minutes of training."""

    def in_points(self) -> "Coach": ...

    def best_mean(self) -> float:
        """The mean score of perfect play for points."""

    def strategy(self) -> Data:
        """The best move for each of a game's "first_throws", and what each of the "boxes" is worth."""

    def rank(self, position: Data) -> Data:
        """Returns a "unit" and the "moves": each distinct one with its "value" and "cost", best first.

        The first few say "why".
        """

    def judge(self, position: Data, move: Data) -> Data:
        """Returns what `rank` does, with this move's "cost", "grade" and "why", and whether it is "good"."""

    def chart(self, history: Sequence[Played]) -> Data:
        """Returns "unit", "solving" and "series": each seat's prospects at the start and after each move."""

    def points_lost(self, history: Sequence[Played], seat: int) -> float: ...

    def mistakes(self, history: Sequence[Played], seat: int) -> Data:
        """A seat's "mistakes", and apart from them those made "once_decided"."""

    def review(self, history: Sequence[Played], seat: int) -> Data:
        """Its `mistakes`, "points_lost" and "result", which is split into "start", "luck", "skill", "opponent"."""


class Aids(Protocol):
    """Help for people who play with real pieces, away from the screen."""

    def typed_position(self, typed: Data) -> Data:
        """Check a position that a person typed in, and return it in the stored form."""

    def is_about(self, typed: Data, position: Data, seat: int) -> bool:
        """Whether advice on a position from `typed_position` would help that seat of a game."""

    def freestyle(self, request: Data, rng: np.random.Generator) -> Data:
        """Make a throw that belongs to no game, and so scores nothing."""


class Adapter(Hashable, Protocol):
    name: str  # The name of the game's folder in agents/table/static/boards.
    achievements: ClassVar[Sequence[Achievement]]
    moves_logged: ClassVar[int]

    @property
    def game(self) -> Game: ...

    @property
    def levels(self) -> Mapping[str, str]:
        """The agent for each level."""

    @property
    def coach(self) -> Coach | None: ...

    @property
    def aids(self) -> Aids | None: ...

    def basis(self) -> Basis: ...

    def identity(self) -> tuple[str, Data]:
        """A family of games, and how the rules differ from a standard of it. A later release's new keys add nothing."""

    def fixtures(self) -> Data:
        """The data for the page that is the same in every position, such as the names of the boxes."""

    def artwork(self) -> Data:
        """Like `fixtures`, but for data that is too large to send with every move, such as a map's outlines."""

    def start(self, rng: np.random.Generator) -> Data: ...

    def mover(self, position: Data) -> int | None:
        """The seat that is to move, or None once the game is over."""

    def standing(self, position: Data) -> tuple[list[int], list[int]]:
        """Each seat's score, and the seats that have won."""

    def stakes(self, position: Data) -> list[float] | None:
        """Each seat's reward in a finished game, if that is played for other stakes than its scores."""

    def falls(self, moves: Iterable[tuple[int, Data]]) -> dict[int, int]:
        """The seats that these numbered moves have put out of the game, each with that move's number."""

    def filled(self, position: Data, seat: int) -> float | None:
        """The share of its scorecard that a seat has filled, in a game that has those."""

    def show(self, position: Data, viewer: int | None = None) -> Data:
        """All that the page may know of a position, with the secrets of the viewer's seat alone."""

    def exported(self, position: Data) -> Data:
        """The position as an exported game shows it, without anyone's secrets."""

    def settled(self, moves: Sequence[Played], after: Data) -> Sequence[Played]:
        """The moves that led to the position `after`, without any that were or can still be taken back."""

    def public_move(self, played: Played, after: Data) -> Data:
        """As much of a move as every seat may know in the later position `after`."""

    def log(self, recent: Sequence[Played], after: Data) -> list[Data]:
        """The log's lines for those moves. Each has the move's "number", a "seat", and a "move" to put in words."""

    def is_routine(self, position: Data) -> bool:
        """Whether an agent's move here is one of many small ones, which need no pause."""

    def half_made(self, position: Data) -> bool:
        """Whether a move of several choices is under way. An agent finishes such a move without a pause."""

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        """Rank the moves as `Coach.rank` does. Where the values are only estimates, the costs are left out."""

    def forced_move(self, position: Data) -> Data | None:
        """A move that must be made and decides nothing, such as a turn's first throw."""

    def view(self, position: Data, seat: int | None = None) -> View:
        """The mover's, unless a seat is given."""

    def actions_of(self, position: Data, move: Data) -> list[int]:
        """The game's actions that a stored move stands for."""

    def move_for(self, position: Data, action: int) -> Data: ...

    def play(self, position: Data, move: Data, rng: np.random.Generator) -> tuple[Data, Data]:
        """The next position, and the move as it is stored. Raises a `Refusal` for a bad one."""

    def feats(self, before: Data, move: Data, after: Data) -> Feats: ...

    def agent_for_now(self, name: str) -> str:
        """The name of the agent that plays for `name`: a stand-in while that one is not ready, and else itself."""


class Defaults:
    """Part of the `Adapter` of a game with no card or map of one's own, no scorecards, and no seat that can fall."""

    game: Game

    def identity(self) -> tuple[str, Data]:
        return self.game.id, self.game.rules.changes_from(self.game.rules_type())

    def basis(self) -> Basis:
        return Basis(self.game.heading, self.game.rules_to_mention())

    def stakes(self, position: Data) -> list[float] | None:
        return None

    def falls(self, moves: Iterable[tuple[int, Data]]) -> dict[int, int]:
        return {}

    def filled(self, position: Data, seat: int) -> float | None:
        return None

    def agent_for_now(self, name: str) -> str:
        return name


class WholeMoves(Defaults):
    """Part of the `Adapter` of a game in which each move is one choice, and none can be taken back."""

    def settled(self, moves: Sequence[Played], after: Data) -> Sequence[Played]:
        return moves

    def public_move(self, played: Played, after: Data) -> Data:
        return played.move

    def log(self, recent: Sequence[Played], after: Data) -> list[Data]:
        return [{"number": one.number, "seat": one.seat, "move": self.public_move(one, after)} for one in recent]

    def is_routine(self, position: Data) -> bool:
        return False

    def half_made(self, position: Data) -> bool:
        return False


class TerminalAdapter(Protocol):
    def rules_text(self) -> str: ...

    def help_text(self) -> str: ...

    def print_position(self, shown: Data, scores: Sequence[int]) -> None: ...

    def situation(self, shown: Data) -> str:
        """The position in a few words, to print before a move. The text may be empty."""

    def move_text(self, move: Data) -> str: ...

    def read_move(self, typed: str, shown: Data) -> Data | None: ...


def all_mistakes(review: Data) -> list[Data]:
    """Those in the review's own unit, and then those made once the game was decided, which cost only points."""
    return [*review.get("mistakes", ()), *review.get("once_decided", ())]
