"""What a user writes in order to bring a game. docs/own-games.md explains it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from general_env.errors import UserError
from general_env.settings.model import Settings


@dataclass(frozen=True)
class Field:
    """A part of a game's state: whole numbers from `low` to `high`. They begin at 0, or as near to it as they can."""

    low: int
    high: int
    _: KW_ONLY
    shape: int | tuple[int, ...] = ()
    per_seat: bool = False  # A list with one for each seat. An observation begins with the viewer's.
    seen_by: Literal["all", "owner", "nobody"] = "all"


class PlainGame(ABC):
    """The rules of one game. A state has an attribute for each field, `seat` for the mover, and `over`."""

    Rules: ClassVar[type[Settings]] = Settings  # Subclass it for house rules, with a default for each key.

    actions: Sequence[str]  # Their names, in the order of their numbers.
    fields: Mapping[str, Field]
    player_counts: ClassVar[Sequence[int]] = (2,)  # Without a gap. The first is the default.
    max_moves = 1000  # A game that has had so many ends as it stands.
    # True rewards each seat with its score, and False only the win. Left out, it is whether the scores add up to 0.
    stakes: bool | None = None

    def __init__(self, rules: Any, players: int) -> None:
        self.rules, self.players = rules, players

    def __setattr__(self, name: str, value: Any) -> None:
        if vars(self).get("_in_play"):
            raise UserError(f"self.{name} would be shared by all games of a batch. Make it a field of the state")
        super().__setattr__(name, value)

    def start(self, state: Any, rng: np.random.Generator) -> None:  # noqa: B027
        """Set up a new game, in place."""

    def legal(self, state: Any) -> Sequence[bool]:
        """Whether the mover may take each action."""
        return [True] * len(self.actions)

    @abstractmethod
    def step(self, state: Any, action: int, rng: np.random.Generator) -> None:
        """Make a legal move, in place."""

    @abstractmethod
    def scores(self, state: Any) -> Sequence[float]:
        """Each seat's points so far. The highest wins, or with `stakes`, each wins its own."""

    def text(self, observation: Mapping[str, Any]) -> str:
        """One position, for people."""
        return "\n".join(f"{name}: {observation[name].tolist()}" for name in self.fields if name in observation)

    # A game may also define these:
    #   heuristic(self, observation, mask) -> action    a baseline
    #   features(self, observations) -> (games, n)      what a network reads, from a batch
    #   guess(self, state, rng)                         draws what the mover cannot see, which `search` needs
