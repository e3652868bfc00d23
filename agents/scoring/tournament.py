"""A round robin of two-player games, and the ratings that follow from it."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import optimize, special

from agents.lookup.isolation import afresh, cause_of, entered
from agents.players.batches import generators, play_out, seatings
from agents.scoring.intervals import share_interval
from agents.system.console import progress
from general_env.agent import Agent, ask
from general_env.errors import AgentError, UserError
from general_env.game import WAIT, Game, View

_MEAN_RATING, _ELO_SCALE = 1500, 400 / np.log(10)


@dataclass(frozen=True)
class Pair:
    """The games between two agents, counted from the side of `a`."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / self.games

    @property
    def ci95(self) -> tuple[float, float]:
        return share_interval(self.share, self.games)


@dataclass
class Standings:
    pairs: list[Pair] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # Why each failed entrant failed, by its name.
    forfeits: dict[str, int] = field(default_factory=dict)  # Games lost by an illegal move.


def round_robin(game: Game, names: Sequence[str], games: int, seed: int) -> Standings:
    """Play every pair. An entrant that fails is dropped with all of its games, so the ratings stay comparable."""
    standings, entrants = Standings(), dict[str, Agent]()
    with contextlib.ExitStack() as stack:
        for name in dict.fromkeys(names):
            try:
                entrants[name] = stack.enter_context(entered(name, game, seed))
            except UserError as error:
                standings.failed[name] = cause_of(error)
        pairings = _pairings([name for name in names if name in entrants])
        report, played = stack.enter_context(progress("Playing", games * len(pairings))), 0
        for a, b in pairings:
            if a in standings.failed or b in standings.failed:
                continue
            sides = sorted((a, b), reverse=True)  # The same games, whichever of the two was named first.
            try:
                match = _Match(game, (afresh(entrants[sides[0]]), afresh(entrants[sides[1]])), seed)
                for seat, size in seatings(games, 2):
                    match.play(seat, size)
                    report(played := played + size, f"{a} against {b}")
            except AgentError as error:
                standings.failed[error.agent] = error.cause
                continue
            standings.pairs.append(Pair(a, b, *match.results[:: 1 if sides[0] == a else -1].tolist()))
            for name, count in zip(sides, match.forfeits, strict=True):
                standings.forfeits[name] = standings.forfeits.get(name, 0) + count
    standings.pairs = [pair for pair in standings.pairs if not {pair.a, pair.b} & standings.failed.keys()]
    return standings


def ratings(pairs: Sequence[Pair]) -> dict[str, float]:
    """Bradley-Terry strengths on the Elo scale, best first. One tie is added to each pair, to keep them finite."""
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b)))
    if not names:
        return {}
    sides = np.array([[(name == pair.a) - (name == pair.b) for name in names] for pair in pairs])
    shares = np.array([(pair.share * pair.games + 0.5) / (pair.games + 1) for pair in pairs])

    def loss(strengths: np.ndarray) -> tuple[float, np.ndarray]:
        gaps = sides @ strengths
        return float(np.sum(np.logaddexp(0, gaps) - shares * gaps)), sides.T @ (special.expit(gaps) - shares)

    strengths = optimize.minimize(loss, np.zeros(len(names)), jac=True, tol=1e-9).x
    elo = _MEAN_RATING + _ELO_SCALE * (strengths - strengths.mean())
    return {names[index]: round(float(elo[index]), 1) for index in np.argsort(-elo, kind="stable")}


def _pairings(names: Sequence[str]) -> list[tuple[str, str]]:
    """Each pair once. A name that is given twice meets itself."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for pair in itertools.combinations(names, 2):
        pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


class _Match:
    def __init__(self, game: Game, agents: tuple[Agent, Agent], seed: int) -> None:
        self._game, self._agents = game, agents
        self._chance, self._choices = generators(seed)
        self.results = np.zeros(3, np.int64)  # The first agent's wins, ties and losses.
        self.forfeits = [0, 0]

    def play(self, first_agents_seat: int, games: int) -> None:
        def choose(seat: int, view: View) -> np.ndarray:
            side = int(seat != first_agents_seat)
            actions, legal = ask(self._agents[side], view, self._game.mask(view), self._choices)
            illegal = int((~legal).sum())
            self.forfeits[side] += illegal
            self.results[0 if side else 2] += illegal
            return np.where(legal, actions, WAIT)

        state = self._game.start(games, self._chance)
        play_out(self._game, state, choose, self._chance)
        returns = self._game.returns(state)[self._game.over(state), first_agents_seat]
        self.results += [np.count_nonzero(returns == result) for result in (1, 0, -1)]
