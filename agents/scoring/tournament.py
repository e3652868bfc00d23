"""A round robin at tables of two or more, with the seats shared out fairly."""

import contextlib
import itertools
import math
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from agents.lookup.isolation import afresh, cause_of, entered
from agents.lookup.resolving import AgentLike
from agents.players.batches import generators, play_out, seatings
from agents.scoring.standings import Pair, Standings
from agents.system.console import progress
from general_env.agent import Agent, ask
from general_env.errors import AgentError, UserError
from general_env.game import WAIT, Game, View

_MOST_TABLES = 200  # Of three or more. Beyond that, they are drawn.
_MOST_ORDERS = 24

Names = tuple[str, ...]


def round_robin(
    game: Game, names: Sequence[str], games: int, seed: int, sources: Mapping[str, AgentLike] = {}
) -> Standings:
    """Play every table. An entrant that fails is dropped with all of its games, so the ratings stay comparable."""
    failed, entrants, played = dict[str, str](), dict[str, Agent](), dict[Names, _Table]()
    with contextlib.ExitStack() as stack:
        for name in dict.fromkeys(names):
            try:
                entrants[name] = stack.enter_context(entered(sources.get(name, name), game, seed))
            except UserError as error:
                failed[name] = cause_of(error)
        while True:  # When one fails, the others' tables are set anew.
            tables = _tables([name for name in names if name not in failed], game.players, seed)
            due = [seated for seated in tables if seated not in played]
            try:
                with progress("Playing", games * len(tables), games * (len(tables) - len(due))) as report:
                    for seated in due:
                        done, table = games * len(played.keys() & tables), _Table(game, entrants, seated, seed)
                        for _ in table.play(games):
                            report(done + table.games, " against ".join(seated))
                        played[seated] = table
                return _added_up({seated: played[seated] for seated in tables}, failed)
            except AgentError as error:
                failed[error.agent] = error.cause


def _tables(names: Sequence[str], players: int, seed: int) -> list[Names]:
    """Each set of entrants once. Too few take several seats each, and a name that is given twice can meet itself."""
    tables: Iterator[Names]
    if len(names) < players:
        spares = itertools.combinations_with_replacement(names, players - len(names))
        tables = ((*names, *spare) for spare in spares if len(names) > 1)
    elif players == 2 or math.comb(len(names), players) <= _MOST_TABLES:
        tables = itertools.combinations(names, players)
    else:  # Neighbours around some shuffled circles, so that all play about equally often.
        rng = np.random.default_rng(seed)
        circles = [rng.permutation(sorted(names)).tolist() for _ in range(-(-_MOST_TABLES // len(names)))]
        tables = (tuple((circle * 2)[first : first + players]) for circle in circles for first in range(len(names)))
    distinct: dict[Names, Names] = {}
    for seated in tables:
        distinct.setdefault(tuple(sorted(seated)), seated)
    return list(distinct.values())


class _Table:
    def __init__(self, game: Game, entrants: Mapping[str, Agent], seated: Names, seed: int) -> None:
        self.sides = sides = sorted(seated, reverse=True)  # The same games, in whichever order they were named.
        self._game, self._agents = game, {name: afresh(entrants[name]) for name in dict.fromkeys(sides)}
        # An entrant's larger tables are added up, so each needs luck of its own.
        own_luck = zlib.crc32("\0".join(sides).encode(errors="replace")) << 64 if len(sides) > 2 else 0
        self._chance, self._choices = generators(seed + own_luck)
        self.games, self.wins, self.forfeits = 0, np.zeros(len(sides)), np.zeros(len(sides), np.int64)
        self.ahead = np.zeros((len(sides), len(sides)), np.int64)  # How often each side ended ahead of each other.

    def play(self, games: int) -> Iterator[int]:
        """Yields the number of games in each batch."""
        orders = self._orders()
        for number, size in seatings(games, len(orders)):
            self._play(orders[number], size)
            yield size

    def _orders(self) -> list[np.ndarray]:
        """Each gives the side in each seat: all orders, or else each rotation of a few shuffled ones."""
        seats = len(self.sides)
        firsts = (
            [np.array((0, *rest)) for rest in itertools.permutations(range(1, seats))]
            if math.factorial(seats) <= _MOST_ORDERS
            else [self._choices.permutation(seats) for _ in range(max(1, _MOST_ORDERS // seats))]
        )
        return [np.roll(order, turn) for order in firsts for turn in range(seats)]

    def _play(self, order: np.ndarray, games: int) -> None:
        game, offended = self._game, np.zeros((games, len(order)), bool)

        def choose(seat: int, view: View) -> np.ndarray:
            name = self.sides[order[seat]]
            try:
                actions, legal = ask(self._agents[name], view, game.mask(view), self._choices)
            except AgentError as error:  # Two agents may call themselves the same.
                raise AgentError(name, error.cause) from error
            return np.where(legal, actions, WAIT)

        def seen(seat: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
            offended[rows, seat] = actions == WAIT

        play_out(game, state := game.start(games, self._chance), choose, self._chance, seen=seen)
        # An illegal move loses, and the others who still stand share the win. Among several losers, points decide.
        forfeited, by_side = offended.any(axis=1, keepdims=True), order.argsort()
        returns = np.where(offended, -1, game.returns(state))[:, by_side]
        points = np.where(forfeited | (returns >= 0), 0, game.scores(state)[:, by_side])
        leads, margins = (values[:, :, np.newaxis] - values[:, np.newaxis] for values in (returns, points))
        best = returns == returns.max(axis=1, keepdims=True)
        self.ahead += (np.where(leads, leads, margins) > 0).sum(axis=0)
        self.wins += (best / best.sum(axis=1, keepdims=True)).sum(axis=0)
        self.forfeits += offended.sum(axis=0)[by_side]
        self.games += games


def _added_up(tables: Mapping[Names, _Table], failed: dict[str, str]) -> Standings:
    outcomes: dict[tuple[str, str], np.ndarray] = {}
    wins, seats, forfeits = Counter[str](), Counter[str](), Counter[str]()
    for seated, table in tables.items():
        for side, name in enumerate(table.sides):
            wins[name] += table.wins[side]
            seats[name] += table.games
            forfeits[name] += int(table.forfeits[side])
        # Each pair counts a game once, whatever further seats the two take.
        for a, b in itertools.combinations(seated if len(seated) == 2 else dict.fromkeys(seated), 2):
            a, b = (b, a) if (b, a) in outcomes else (a, b)
            one, other = table.sides.index(a), table.sides.index(b) + (a == b)
            won, lost = table.ahead[one, other], table.ahead[other, one]
            outcomes[a, b] = outcomes.get((a, b), 0) + np.array([won, table.games - won - lost, lost])
    pairs = [Pair(*key, *counts.tolist()) for key, counts in outcomes.items()]
    return Standings(
        pairs, {name: float(wins[name] / seats[name]) for name in seats}, failed, dict(seats), dict(+forfeits)
    )
