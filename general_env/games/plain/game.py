"""A `PlainGame` behind the `Game` protocol, which loops its rules over a batch."""

import copy
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from PIL.Image import Image

from general_env.agent import RandomAgent
from general_env.errors import UserError, quoted
from general_env.game import Game, Position, State, View, results
from general_env.games.drawing import Canvas
from general_env.games.plain.fields import Fields
from general_env.games.plain.rules import PlainGame
from general_env.games.plain.tree import list_tree
from general_env.plugins import blamed, line_of
from general_env.settings.model import Settings

_PICTURE, _LINE = (480, 360), 24
_HOOKS = ("start", "legal", "text", "heuristic", "features", "guess", "player_counts", "max_moves", "Rules")
_SAMPLE_GAMES = 256
_MOST_HISTORIES_FOR_A_FORFEIT = 50_000
_WIN_REWARD = 4.0  # As at dice, so that the same configs suit.
_TYPES: dict[str, type["LoopedGame"]] = {}


def game_type_for(env_id: str, plain: Any) -> type["LoopedGame"]:
    if not (isinstance(plain, type) and issubclass(plain, PlainGame)):
        raise UserError(f"a game is a subclass of PlainGame, not {quoted(plain)}")
    if not re.fullmatch(r"\w[\w-]*-v\d+", str(env_id)):
        raise UserError(f"a game's id ends in its version, as Pig-v0 does, unlike {quoted(env_id)}")
    given = np.ravel(plain.player_counts).tolist()
    if not (given and given == list(counts := range(max(given[0], 1), given[-1] + 1))):
        raise UserError(f"player_counts must rise without a gap, as (2, 3, 4) does, unlike {plain.player_counts}")
    _refuse_near_misses(plain)
    traits = {"id": env_id, "title": env_id.rpartition("-")[0], "rules_type": plain.Rules, "player_counts": counts}
    _TYPES[env_id] = type(plain.__name__, (LoopedGame,), traits | {"plain_type": plain})
    return _TYPES[env_id]


def _refuse_near_misses(plain: type[PlainGame]) -> None:
    """A hook under another name would be passed over in silence."""
    own = {name for kind in plain.__mro__[: plain.__mro__.index(PlainGame)] for name in vars(kind) if name[0] != "_"}
    for hook in (hook for hook in _HOOKS if hook not in own):
        for name in own - {*_HOOKS, "actions", "fields", "step", "scores"}:
            if (
                name.startswith(hook)
                or get_close_matches(name, [hook], cutoff=0.8)
                or (name, hook) == ("players", "player_counts")
            ):
                raise UserError(
                    f"{plain.__name__} has '{name}' but no '{hook}'. If it is a helper, begin its name with _"
                )


def _rebuilt(env_id: str, rules: dict[str, Any], players: int) -> "LoopedGame":
    return _TYPES[env_id](_TYPES[env_id].rules_type(**rules), players)


@functools.lru_cache(maxsize=64)  # One command makes the same game many times.
def _final_scores(kind: type["LoopedGame"], rules: str, players: int, games: int) -> np.ndarray:
    """(games, players), from seeded random play. `rules` is JSON."""
    game, rng = kind(kind.rules_type.model_validate_json(rules), players), np.random.default_rng(0)
    state, player = game.start(games, rng), RandomAgent(game)
    while not game.over(state).all():
        view = game.view(state, game.seat(state))
        game.step(state, player.act(view, game.mask(view), rng), rng)
    return game.scores(state)


class LoopedGame(Game):
    plain_type: ClassVar[type[PlainGame]]
    reasons = ("it is legal", "the rules do not allow it now")
    vector_bound = np.inf

    def __init__(self, rules: Settings, players: int | None = None) -> None:
        super().__init__(rules, players)
        try:
            self.plain = self.plain_type(rules, self.players)
            self._fields, self.n_actions = Fields(self.plain.fields, self.players), len(self.plain.actions)
        except Exception as error:
            raise blamed(f"{self.id} cannot be set up", error) from error
        vars(self.plain)["_in_play"] = True
        own = {"seat": (0, self.players - 1, 1), "to_move": (-1, self.players - 1, 1), "legal": (0, 1, self.n_actions)}
        boxes = {key: spaces.Box(low, high, (size,), np.int32) for key, (low, high, size) in own.items()}
        self.view_space = spaces.Dict(list((self._fields.boxes() | boxes).items()))
        self.hides = self.mixes_moves = self._fields.hides
        self.can_guess = not self.hides or hasattr(self.plain, "guess")

    def __reduce__(self) -> tuple[Any, ...]:
        """By its id, since its class is made when it is registered."""
        return _rebuilt, (self.id, self.rules.model_dump(), self.players), {"stakes": self.stakes}

    @functools.cached_property
    def stakes(self) -> bool:  # type: ignore[override]
        if self.players == 1:
            return False
        if isinstance(self.plain.stakes, bool | np.bool_):
            return bool(self.plain.stakes)
        return self._scores_cancel() and bool(self._sample_scores().any())

    @property
    def rewards_mirror(self) -> bool:  # type: ignore[override]
        return not self.stakes or self._scores_cancel()

    @property
    def reward_scale(self) -> float:  # type: ignore[override]
        """A typical stake counts as much as a win does in other games."""
        typical = float(np.sqrt(np.mean(self._sample_scores() ** 2))) if self.stakes else 0.0
        return _WIN_REWARD / (typical or 1) if self.players > 1 else 1.0

    @property
    def reward_remark(self) -> str:
        if self.players == 1:
            return ""
        reward = "for stakes, so each seat's reward is its score" if self.stakes else "to win, so only that is rewarded"
        remark = f"{self.id} is played {reward}."
        if isinstance(given := self.plain.stakes, int | str) and not isinstance(
            given, bool
        ):  # It may be the game's own.
            remark += f" Its `stakes = {given!r}` has no say in that, since it is neither True nor False."
        return remark

    def rewarding(self, *, stakes: bool) -> Self:
        other = copy.copy(self)
        other.stakes = stakes and self.players > 1
        return other

    def forfeit_rewards(self) -> tuple[float, float]:
        """For stakes, it costs the lowest score there is, so it is never better than a move. The others share that."""
        if not self.stakes:
            return super().forfeit_rewards()
        return self._lowest_score, max(-self._lowest_score / (self.players - 1), self._lowest_score)

    @functools.cached_property
    def _lowest_score(self) -> float:
        try:
            return float(list_tree(self, _MOST_HISTORIES_FOR_A_FORFEIT).returns.min())
        except UserError:
            return float(self._sample_scores().min())

    def _sample_scores(self, games: int = _SAMPLE_GAMES) -> np.ndarray:
        return _final_scores(type(self), self.rules.model_dump_json(), self.players, games)

    def _scores_cancel(self) -> bool:
        """Whether they add up to 0 in every sample game. For most games, a first one shows that they do not."""
        return all(np.allclose(self._sample_scores(games).sum(axis=1), 0, atol=1e-6) for games in (1, _SAMPLE_GAMES))

    def _each(self, rule: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
        try:
            return list(map(rule, *columns))
        except Exception as error:
            raise blamed(f"{self.id} failed in {rule.__name__}", error) from error

    def _change(self, rule: Callable[..., Any], state: State, rows: np.ndarray, *columns: Iterable[Any]) -> None:
        games = self._fields.objects(state[rows])
        if any(answer is not None for answer in self._each(rule, games, *columns)):
            raise UserError(f"{rule.__name__} must change the state in place, and return nothing{line_of(rule)}")
        try:
            self._fields.store(games, state, rows)
        except UserError as error:
            raise UserError(f"after {rule.__name__} of {self.id}, {error}{line_of(rule)}") from None

    def _table(self, rule: Callable[..., Any], state: State, width: int, what: str) -> np.ndarray:
        rows = self._each(rule, self._fields.objects(state))
        try:
            table = np.array(rows, float).reshape(len(state), width)
        except (ValueError, TypeError):
            table = np.array(np.nan)
        if not np.isfinite(table).all():
            raise UserError(f"{rule.__name__} must give {what}, not {quoted(rows[0])}{line_of(rule)}")
        return table

    def start(self, games: int, rng: np.random.Generator) -> State:
        return self.start_each([rng] * games)

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> None:
        self.step_each(state, actions, [rng] * len(state))

    def start_each(self, rngs: Sequence[Any]) -> State:
        """As `start`, with a generator for each game."""
        self._change(self.plain.start, state := self._fields.blank(len(rngs)), np.arange(len(rngs)), rngs)
        return state

    def step_each(self, state: State, actions: np.ndarray, rngs: Sequence[Any]) -> None:
        """As `step`, with a generator for each game."""
        rows = np.flatnonzero((actions >= 0) & ~self.over(state))
        self._change(self.plain.step, state, rows, actions[rows].tolist(), [rngs[row] for row in rows.tolist()])
        state["moves"][rows] += 1
        state["over"] |= state["moves"] >= self.plain.max_moves

    def over(self, state: State) -> np.ndarray:
        return state["over"] > 0

    def scores(self, state: State) -> np.ndarray:
        return self._table(self.plain.scores, state, self.players, f"a number for each of {self.players} seats")

    def returns(self, state: State) -> np.ndarray:
        if self.players == 1:
            return self.scores(state)
        returns, ended = np.zeros((len(state), self.players)), self.over(state)
        if ended.any():
            scores = self.scores(state[ended])
            returns[ended] = scores if self.stakes else results(scores)
        return returns

    def view(self, state: State, seats: np.ndarray) -> View:
        to_move = np.where(self.over(state), -1, (state["seat"] - seats) % self.players)
        legal, moving = np.zeros((len(state), self.n_actions), np.int32), to_move == 0
        legal[~moving, 0] = 1  # What another may do could give away what they hold.
        legal[moving] = 1 if self.plain_type.legal is PlainGame.legal else self._allowed(state[moving])
        own = {"seat": seats, "to_move": to_move}
        return (
            self._fields.seen(state, seats)
            | {key: values.astype(np.int32)[:, np.newaxis] for key, values in own.items()}
            | {"legal": legal}
        )

    def _allowed(self, state: State) -> np.ndarray:
        wanted = f"True or False for each of {self.n_actions} actions"
        allowed = self._table(self.plain.legal, state, self.n_actions, wanted)
        for odd in allowed[~(np.isin(allowed, (0, 1)).all(axis=1) & allowed.any(axis=1))]:
            cause = f"legal must give {wanted}, and allow one until the game is over"
            raise UserError(f"{cause}, unlike {quoted(odd.astype(int).tolist())}{line_of(self.plain.legal)}")
        return allowed

    def legal(self, view: View) -> np.ndarray:
        return (view["legal"] == 0).astype(np.uint8)

    def require_guess(self) -> None:
        if not self.can_guess:
            raise UserError(f"{self.id} has hidden fields, so a search needs its method guess(state, rng) to draw them")

    def state_from(self, view: View, rng: np.random.Generator) -> State:
        self.require_guess()
        seats, to_move = view["seat"][:, 0], view["to_move"][:, 0]
        state = self._fields.as_far_as_seen(view, seats)
        state["seat"], state["over"] = (seats + to_move.clip(min=0)) % self.players, to_move < 0
        if self.hides:
            self._change(self.plain.guess, state, np.arange(len(state)), [rng] * len(state))  # type: ignore[attr-defined]
        return state

    def features(self, view: View) -> np.ndarray:
        if (own := getattr(self.plain, "features", None)) is None:
            return self.flat(view)
        vectors, games = np.asarray(self._each(own, [view])[0], np.float32), len(view["seat"])
        if vectors.ndim != 2 or len(vectors) != games:
            raise UserError(
                f"features must turn {games} observations into a ({games}, n) array, not {vectors.shape}{line_of(own)}"
            )
        return vectors

    def action_name(self, position: Position, action: int) -> str:
        return str(self.plain.actions[action])

    def text(self, position: Position) -> str:
        if not isinstance(text := self._each(self.plain.text, [position])[0], str):
            raise UserError(f"text must return a string, not {quoted(text)}{line_of(self.plain.text)}")
        return text

    def situation(self, position: Position) -> str:
        return " ".join(self.text(position).split())[:120]

    def picture(self, position: Position) -> Image:
        canvas = Canvas(*_PICTURE, "#1d6b4f")
        canvas.write(20, 28, self.title, 22, "#fbf7ec", bold=True)
        for number, line in enumerate(self.text(position).splitlines()):
            canvas.write(20, 68 + _LINE * number, line, 15, "#fbf7ec", mono=True)
        return canvas.image()
