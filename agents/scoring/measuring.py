"""Measuring one agent: sampled games for any game, and a judge's verdict where the game has one."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from agents.games.catalogue import KITS
from agents.games.kit import Judge, Verdict
from agents.players.batches import generators, lineup, play_out, seatings
from agents.scoring.intervals import mean_with_interval, share_interval
from agents.system.console import as_html
from general_env.agent import Agent
from general_env.errors import whole_number
from general_env.game import Game, View

_JSON_KEYS = (
    "agent",
    "games",
    "mean",
    "ci95",
    "exact",
    "points_lost",
    "optimum",
    "share",
    "share_lost",
    "points_lost_ci95",
    "fair_share",
)

Watch = Callable[[str], None]  # Hears often how far a measurement is. It may stop it by raising a `BaseException`.


@dataclass(frozen=True, kw_only=True)
class Evaluation(Verdict):
    """An agent's results. What is unknown is None."""

    agent: str
    games: int
    mean: float
    ci95: tuple[float, float] | None
    share: float | None
    share_ci95: tuple[float, float] | None
    fair_share: float | None = None  # What each of equal players would win.
    points_lost_ci95: tuple[float, float] | None = None  # None too where the points lost are exact.
    score_counts: Mapping[float, int] = field(repr=False)

    @property
    def best_estimate(self) -> float:
        """The least noisy estimate of the mean score: exact, else from the points lost, else sampled."""
        if self.optimum is None or self.points_lost is None:
            return self.mean
        return self.optimum - self.points_lost if self.exact is None else self.exact

    @property
    def percent_of_optimum(self) -> float | None:
        return 100 * self.best_estimate / self.optimum if self.optimum else None

    def _repr_html_(self) -> str:
        figures = self.as_json() | {"share_ci95": self.share_ci95}
        return as_html(
            ["", str(figures.pop("agent"))], ([key, value] for key, value in figures.items() if value is not None)
        )

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}


def measure(
    game: Game,
    agent: Agent,
    opponent: Agent | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    sweep: bool = True,
    price_chances: bool = False,
    watch: Watch = lambda remark: None,
) -> Evaluation:
    """Score an agent. `sweep` allows the slow exact score, and `price_chances` the use of the two-player solution."""
    games, seed = number_of_games(game, games), whole_number("seed", seed, 0)
    chance, choices = generators(seed)
    make_judge = KITS[game.id].judge
    judge = make_judge(game, price_chances) if make_judge else None
    scores, losses = Counter[float](), Counter[float]()
    wins, moves, ended = 0.0, 0, 0

    def moved(more_moves: int, more_ended: int) -> None:
        nonlocal moves, ended
        moves, ended = moves + more_moves, ended + more_ended
        watch(f"{ended:,} of {games:,} games, {moves:,} moves")

    for seat, size in seatings(games, game.players):
        choose = lineup(game, [agent if other == seat else opponent or agent for other in range(game.players)], choices)
        state, lost = game.start(size, chance), np.zeros(size)
        play_out(game, state, choose, chance, moved, partial(_judged, judge, seat, lost) if judge else None)
        losses.update(lost.round(3).tolist())
        scores.update(game.scores(state)[:, seat].tolist())
        wins += shares_of_the_win(game.returns(state))[:, seat].sum()
        if judge:
            judge.see_endings(state, seat)
    verdict = judge.verdict(_Swept(game, agent, watch) if sweep and agent.sweepable else None) if judge else Verdict()
    mean, interval = mean_with_interval(scores)
    share = float(wins / games) if game.players > 1 else None
    return Evaluation(
        **vars(verdict),
        agent=agent.name,
        games=games,
        mean=mean,
        ci95=interval,
        share=share,
        share_ci95=None if share is None else share_interval(share, games),
        fair_share=None if share is None else 1 / game.players,
        points_lost_ci95=_around(verdict.points_lost, losses) if verdict.exact is None else None,
        score_counts=scores,
    )


def number_of_games(game: Game, asked: int | None) -> int:
    return KITS[game.id].games if asked is None else whole_number("games", asked, 1)


class _Swept(Agent):
    """An agent whose exact score is being worked out, which asks it about millions of positions."""

    def __init__(self, game: Game, agent: Agent, watch: Watch) -> None:
        super().__init__(game)
        self.name, self._agent, self._watch, self._positions = agent.name, agent, watch, 0
        self.known_mean = getattr(agent, "known_mean", None)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._positions += len(mask)
        self._watch(f"the exact score, {self._positions:,} positions")
        return self._agent.act(observation, mask, rng)


def _judged(
    judge: Judge, own_seat: int, lost: np.ndarray, seat: int, rows: np.ndarray, view: View, actions: np.ndarray
) -> None:
    if seat == own_seat:
        lost[rows] += judge.see_moves(view, actions)


def _around(mean: float | None, rounded: Mapping[float, int]) -> tuple[float, float] | None:
    """The interval of a mean whose terms were rounded to be counted."""
    centre, interval = mean_with_interval(rounded)
    return None if mean is None or interval is None else (interval[0] - centre + mean, interval[1] - centre + mean)


def shares_of_the_win(returns: np.ndarray) -> np.ndarray:
    """Those who tie for the best result split the win."""
    best = returns == returns.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)
