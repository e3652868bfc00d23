"""Measuring one agent: sampled games for any game, and a judge's verdict where the game has one."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from agents.games.catalogue import KITS
from agents.games.kit import Judge, Verdict
from agents.players.batches import Choose, generators, lineup, play_out, seatings
from agents.scoring.intervals import mean_with_interval, share_interval
from general_env.agent import Agent
from general_env.errors import whole_number
from general_env.game import Game, View

_JSON_KEYS = ("agent", "games", "mean", "ci95", "exact", "points_lost", "optimum", "share", "share_lost")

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
    scores: Counter[float] = Counter()
    wins, moves, ended = 0.0, 0, 0

    def moved(more_moves: int, more_ended: int) -> None:
        nonlocal moves, ended
        moves, ended = moves + more_moves, ended + more_ended
        watch(f"{ended:,} of {games:,} games, {moves:,} moves")

    for seat, size in seatings(games, game.players):
        choose = lineup(game, [agent if other == seat else opponent or agent for other in range(game.players)], choices)
        state = game.start(size, chance)
        play_out(game, state, partial(_watched, choose, judge, seat) if judge else choose, chance, moved)
        scores.update(game.scores(state)[:, seat].tolist())
        wins += _shares_of_the_win(game.returns(state))[:, seat].sum()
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
        score_counts=scores,
    )


def number_of_games(game: Game, asked: int | None) -> int:
    return KITS[game.id].games if asked is None else whole_number("games", asked, 1)


class _Swept(Agent):
    """An agent whose exact score is being worked out, which asks it about millions of positions."""

    def __init__(self, game: Game, agent: Agent, watch: Watch) -> None:
        super().__init__(game)
        self.name, self._agent, self._watch, self._positions = agent.name, agent, watch, 0

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._positions += len(mask)
        self._watch(f"the exact score, {self._positions:,} positions")
        return self._agent.act(observation, mask, rng)


def _watched(choose: Choose, judge: Judge, watched_seat: int, seat: int, view: View) -> np.ndarray:
    actions = choose(seat, view)
    if seat == watched_seat:
        judge.see_moves(view, actions)
    return actions


def _shares_of_the_win(returns: np.ndarray) -> np.ndarray:
    """Those who tie for the best result split the win."""
    best = returns == returns.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)
