"""The protocol behind which each game is written once. Everything else drives a game through it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from PIL.Image import Image

from general_env.compiling import compiled
from general_env.errors import UserError, whole_number
from general_env.graph import Graph
from general_env.settings.model import Settings

State = np.ndarray  # A structured array with a row per game.
View = dict[str, np.ndarray]  # What a player may see. Each array has a row per game.
Position = dict[str, np.ndarray]  # One row of a view.

LEGAL = 0  # The reason code of an action that nothing forbids.
WAIT = -1  # In place of an action: leave this game as it is.


class Game(ABC):
    """The rules of one game, applied to a batch of matches at once. It holds no state and no random generator."""

    id: ClassVar[str]
    title: ClassVar[str]
    rules_type: ClassVar[type[Settings]]
    player_counts: ClassVar[range]  # The allowed numbers of players.
    usual_players: ClassVar[int] = 0  # The default, if that is not the first of them.
    more_seats_in: ClassVar[str] = ""  # The id of a later version that seats more players.
    reasons: ClassVar[tuple[str, ...]]  # What each of `legal`'s codes means.

    n_actions: int
    view_space: spaces.Dict
    stakes = False  # Against others: whether each seat's reward is its winnings, and not 1, 0 or -1 for the result.
    rewards_mirror = True  # Whether, between two, each wins what the other loses.
    most_game_points = 0  # What one seat can win from another, in a game that has `game_points`.
    mixes_moves = False  # Whether a trained policy draws its moves, since a sure one would give its secrets away.
    variant = ""  # A trained agent fits one id and one variant, such as a map's name.

    def __init__(self, rules: Settings, players: int | None = None) -> None:
        self.rules = rules
        self.players = self.default_players() if players is None else self.checked_players("players", players)

    @classmethod
    def default_players(cls) -> int:
        return cls.usual_players or cls.player_counts[0]

    @classmethod
    def checked_players(cls, name: str, players: object) -> int:
        try:
            return whole_number(name, players, cls.player_counts[0], cls.player_counts[-1])
        except UserError as error:
            raise UserError(f"{error}" + (cls.more_seats_in and f". {cls.more_seats_in} seats more")) from None

    def __str__(self) -> str:
        rules = ", ".join(f"{key} {value}" for key, value in self.rules_to_mention().items())
        return f"{self.id} for {self.players} player{'s' * (self.players > 1)}" + (rules and f" ({rules})")

    @property
    def heading(self) -> str:
        """What people call the game under these rules."""
        return f"{self.title} ({self.variant})" if self.variant else self.title

    @classmethod
    def bundled_rules(cls) -> list[dict[str, Any]]:
        """The rules of each variant that ships."""
        return [{}]

    @property
    def reward_remark(self) -> str:
        """A sentence on what is rewarded, where the rules alone do not settle that."""
        return ""

    def rewarding(self, *, stakes: bool) -> Self:
        """The game with the kind of reward that a run has stored. Only a user's game has a choice."""
        return self

    def forfeit_rewards(self) -> tuple[float, float]:
        """Against others: what an illegal move pays its maker, and each other player."""
        return -1.0, 1.0

    def rules_to_mention(self) -> dict[str, Any]:
        return self.rules.changes_from(self.rules_type())

    def numbering(self) -> Sequence[object]:
        """What the actions mean, as far as the rules can change that. A trained agent needs this to stay the same."""
        return ()

    @abstractmethod
    def start(self, games: int, rng: np.random.Generator) -> State:
        """New games, each waiting for its first decision."""

    @abstractmethod
    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> None:
        """Make one legal move in each game, in place. Finished games, and those given -1, stay as they are."""

    def seat(self, state: State) -> np.ndarray:
        """Whose turn it is in each game."""
        return state["seat"].astype(np.int64)

    def turn_of(self, state: State) -> np.ndarray:
        """As `seat`, except that an answer within another seat's turn belongs to that seat."""
        return self.seat(state)

    def over(self, state: State) -> np.ndarray:
        """Whether each game has ended."""
        return state["over"].copy()

    def over_for(self, state: State, seats: np.ndarray) -> np.ndarray:
        """Whether each game has ended for the given seat. In some games a player can be out while the others go on."""
        return self.over(state)

    @abstractmethod
    def returns(self, state: State) -> np.ndarray:
        """A new (games, players) array of the rewards so far. Against others, they are 0 until a seat's end."""

    def scores(self, state: State) -> np.ndarray:
        """(games, players): the points so far, in a game that counts any."""
        return self.returns(state)

    def game_points(self, state: State) -> np.ndarray | None:
        """(games, players): the game points that each seat wins from each other one, in a game that has such."""
        return None

    @abstractmethod
    def view(self, state: State, seats: np.ndarray) -> View:
        """What the given seat of each game may see, in new arrays."""

    def position(self, state: State, seats: np.ndarray) -> Position:
        """The only row of the `view` of a batch of one game. Some games have a quicker way to it."""
        return row(self.view(state, seats), 0)

    @abstractmethod
    def legal(self, view: View) -> np.ndarray:
        """(games, actions): 0 where the mover may take an action, else an index into `reasons`.

        A finished game allows action 0 alone.
        """

    def legal_in(self, state: State, view: View) -> np.ndarray:
        """Exactly `legal(view)`, for a caller who has the state too. With it, some games are quicker."""
        return self.legal(view)

    def mask(self, view: View) -> np.ndarray:
        """(games, actions): True where the mover may take an action."""
        return self.legal(view) == LEGAL

    @abstractmethod
    def state_from(self, view: View, rng: np.random.Generator) -> State:
        """States in which the mover would see this view. Whatever the view hides is drawn at random."""

    @abstractmethod
    def action_name(self, position: Position, action: int) -> str:
        """What an action does in one position, such as "hold 2 2"."""

    @abstractmethod
    def text(self, position: Position) -> str:
        """One position as text, for a terminal."""

    @abstractmethod
    def picture(self, position: Position) -> Image:
        """One position, drawn. All pictures of a game have one size."""

    def situation(self, position: Position) -> str:
        """One position in a few words, to put beside a move in a log."""
        return self.text(position).partition("\n")[0]

    def why_illegal(self, position: Position, action: int) -> str:
        reason = self.legal(batch_of_one(position))[0, action]
        return f"action {action} ({self.action_name(position, action)}) is illegal: {self.reasons[reason]}"

    def check_view(self, view: View) -> None:
        """Refuse a user's view that fits `view_space` but that the rules cannot read."""
        return

    def starting_view(self, position: Mapping[str, Any], games: int, rng: np.random.Generator) -> View:
        """Complete and check a user's starting position: one for all `games` games, or one for each."""
        raise UserError(f"{self.id} cannot start from a position")

    # What follows helps a learner, and is optional.

    reward_scale = 1.0  # Trainers multiply the rewards by this.
    vector_bound = 1.0  # No entry of `flat` or `features` is further from 0.

    def flat(self, view: View) -> np.ndarray:
        """The view as a (games, n) float32 array that loses no information."""
        columns = []
        for key, box in self.view_space.items():
            assert isinstance(box, spaces.Box)
            low = box.low.astype(float)  # A range can be too wide for its own type.
            scaled = (view[key] - low) / np.maximum(box.high - low, 1)
            columns.append(scaled.reshape(len(scaled), box.low.size))
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def features(self, view: View) -> np.ndarray:
        """The view as a (games, n) float32 array that is made to be easy to learn from."""
        return self.flat(view)

    def all_seats(self, view: View) -> np.ndarray:
        """The `features`, followed by whatever they leave out about the other seats."""
        return self.features(view)

    def threats(self, view: View) -> np.ndarray:
        """`all_seats`, followed by what each seat could do to the others in one turn, if the game works that out."""
        return self.all_seats(view)

    def forecasts(self, state: State) -> np.ndarray | None:
        """(games, players): each seat's final return by a rule of thumb, if the game has one."""
        return None

    def training_starts(self, games: int, rng: np.random.Generator) -> State:
        """Games that start part of the way through, so that a learner also meets positions that it would avoid."""
        return self.start(games, rng)

    def graph(self) -> Graph | None:
        """Its places, borders and regions, if it has any, and where they are among the features and the actions."""
        return None

    # Both of these are sums over the first `features`, so that a network can hold them and still be exported.

    def value_scale(self) -> np.ndarray | None:
        """Weights whose sum over the `features` multiplies the value output. It grows with what is left to gain."""
        return None

    def action_groups(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Weights whose sum over the `features` picks a row, and the table whose rows give each action's group.

        Actions with the same effect, in any position, share a group and so an output.
        """
        return None


def row(view: View, index: int) -> Position:
    return {key: values[index] for key, values in view.items()}


def view_of(view: View, rows: np.ndarray | slice) -> View:
    """Some of its games, as a batch."""
    return {key: values[rows] for key, values in view.items()}


def view_at(view: View, index: int) -> View:
    """One of its games, as a batch of one."""
    return view_of(view, slice(index, index + 1))


def batch_of_one(position: Position) -> View:
    return {key: values[np.newaxis] for key, values in position.items()}


def results(scores: np.ndarray) -> np.ndarray:
    """From (games, players) final scores: 1 for a sole winner, 0 for those who share a win, else -1."""
    turn_into_results(outcomes := scores.astype(float))
    return outcomes


@compiled
def turn_into_results(scores: np.ndarray) -> None:
    """`results`, in place."""
    for own in scores:
        best, winners = -np.inf, 0
        for score in own:
            if score >= best:
                best, winners = score, 1 + winners * (score == best)
        for seat in range(len(own)):
            own[seat] = (winners == 1) if own[seat] == best else -1
