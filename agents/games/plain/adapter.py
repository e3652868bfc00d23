"""A game in plain Python at the table: its own text, and a button for each legal action."""

import contextlib
import inspect
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from agents.games.adapter import Achievement, Data, Feats, Played, Refusal, WholeMoves
from agents.players.search import Search
from general_env.errors import UserError
from general_env.game import State, View, row
from general_env.games.plain.game import LoopedGame
from general_env.states import as_fields, from_fields


class PlainAdapter(WholeMoves):
    name = "plain"
    achievements: ClassVar[Sequence[Achievement]] = ()
    moves_logged: ClassVar[int] = 12
    coach = aids = None

    game: LoopedGame

    def __init__(self, game: LoopedGame) -> None:
        self.game, self._blank = game, game.start(1, np.random.default_rng(0))
        club = "heuristic" if hasattr(game.plain, "heuristic") else "random"
        self.levels = {"beginner": "random", "club": club, "expert": "search"}

    def fixtures(self) -> Data:
        return {"about": about(self.game), "hints": self.game.can_guess}

    def artwork(self) -> Data:
        return {}

    def start(self, rng: np.random.Generator) -> Data:
        return as_data(self.game.start(1, rng))

    def mover(self, position: Data) -> int | None:
        state = self._state(position)
        return None if self.game.over(state)[0] else int(self.game.seat(state)[0])

    def standing(self, position: Data) -> tuple[list[int], list[int]]:
        scores = self.game.scores(self._state(position))[0]
        winners = np.flatnonzero(scores == scores.max()).tolist() if position["over"] else []
        shown = scores if position["over"] or not self.game.hides else 0 * scores  # Points could give a hand away.
        return [int(score) if score.is_integer() else score for score in shown.tolist()], winners

    def show(self, position: Data, viewer: int | None = None) -> Data:
        if viewer is None and self.game.hides and not position["over"]:
            return {"text": "", "choices": [], "viewer": None, "secret": True}
        viewer = position["seat"] if viewer is None else viewer
        view = self.game.view(self._state(position), np.array([viewer]))
        actions = np.flatnonzero(self.game.mask(view)[0]).tolist() if viewer == self.mover(position) else []
        choices = [self.move_for(position, action) for action in actions]
        return {"text": self.game.text(row(view, 0)), "choices": choices, "viewer": viewer, "secret": self.game.hides}

    def exported(self, position: Data) -> Data:
        fields = self.game.plain.fields
        return {key: value for key, value in position.items() if key not in fields or fields[key].seen_by == "all"}

    def public_move(self, played: Played, after: Data) -> Data:
        """A move is sealed until the game's end if any that could have been made there changes a hidden field."""
        if after["over"] or not self.game.hides:
            return played.move
        actions = np.flatnonzero(self.game.mask(self.view(played.position))[0])
        before = self._state(played.position).repeat(len(actions))
        with contextlib.suppress(UserError):  # If the rules fail in another move, nothing shows that this is public.
            self.game.step(tried := before.copy(), actions, np.random.default_rng(0))
            hidden = [name for name, field in self.game.plain.fields.items() if field.seen_by != "all"]
            if all(np.array_equal(tried[name], before[name]) for name in hidden):
                return played.move
        return {"action": None, "name": "", "sealed": True}

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        view = self.view(position)
        try:
            (visits,), (returns,) = Search(self.game).explore(view, self.game.mask(view), rng)
        except UserError as error:
            raise Refusal("missing", str(error)) from None
        plays_to_win = self.game.players > 1 and not self.game.stakes
        unit, values = ("chances", (returns + 1) / 2) if plays_to_win else ("points", returns)
        tried = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)].tolist()
        return {"unit": unit, "moves": [{"move": self.move_for(position, one), "value": values[one]} for one in tried]}

    def forced_move(self, position: Data) -> Data | None:
        return None

    def view(self, position: Data, seat: int | None = None) -> View:
        return self.game.view(self._state(position), np.array([position["seat"] if seat is None else seat]))

    def actions_of(self, position: Data, move: Data) -> list[int]:
        return [move["action"]]

    def move_for(self, position: Data, action: int) -> Data:
        return {"action": action, "name": str(self.game.plain.actions[action])}

    def play(self, position: Data, move: Data, rng: np.random.Generator) -> tuple[Data, Data]:
        if type(action := move.get("action")) is not int or move.keys() - {"action", "name"}:
            raise Refusal("malformed", "a move is an action's number")
        if not (0 <= action < self.game.n_actions and self.game.mask(self.view(position))[0, action]):
            raise Refusal("illegal", self.game.reasons[1])
        try:
            self.game.step(state := self._state(position), np.array([action]), rng)
        except UserError as error:
            raise Refusal("illegal", str(error)) from None
        return as_data(state), self.move_for(position, action)

    def feats(self, before: Data, move: Data, after: Data) -> Feats:
        return Feats({}, {})

    def _state(self, position: Data) -> State:
        return from_fields({name: np.array([values]) for name, values in position.items()}, self._blank)


def about(game: LoopedGame) -> str:
    """The rules, as the class's own docstring tells them."""
    return inspect.cleandoc(vars(game.plain_type).get("__doc__") or "")


def as_data(state: State) -> Data:
    return {name: values[0].tolist() for name, values in as_fields(state).items()}
