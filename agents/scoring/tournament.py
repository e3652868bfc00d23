"""A round robin at tables of two or more, in which each deal is played in every order of the seats."""

import contextlib
import itertools
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from agents.lookup.isolation import afresh, cause_of, entered
from agents.lookup.resolving import AgentLike
from agents.players.batches import deals, generators, global_generators, play_out
from agents.scoring.intervals import Tally
from agents.scoring.luck import Luck, Lucks, luck_free_games
from agents.scoring.measuring import number_of_games, shares_of_the_win
from agents.scoring.standings import Pair, Standings
from agents.system.console import progress
from general_env.agent import Agent, ask
from general_env.errors import AgentError, UserError
from general_env.game import WAIT, Game, View

_MOST_TABLES = 200  # Of three or more. Beyond that, they are drawn.
_MOST_ORDERS = 24

Names = tuple[str, ...]


def round_robin(
    game: Game, names: Sequence[str], asked: int | None, seed: int, sources: Mapping[str, AgentLike] = {}
) -> Standings:
    """Play the number of games that was `asked` for, or else the usual one, at every table.

    An entrant that fails is dropped with all of its games, so the ratings stay comparable.
    """
    games = number_of_games(game, asked)
    luck_free = luck_free_games(None if asked is None else games)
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
                        for _ in table.play(games, Lucks(game, luck_free)):
                            report(done + table.games, " against ".join(seated))
                        played[seated] = table
                return _added_up({seated: played[seated] for seated in tables}, failed, game.stakes)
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
    """One set of entrants, and the results of their games. A *side* is an entrant's place in `sides`."""

    def __init__(self, game: Game, entrants: Mapping[str, Agent], seated: Names, seed: int) -> None:
        self.sides = sides = sorted(seated, reverse=True)  # The same games, in whichever order they were named.
        self._game, self._agents, self._batch_seeds = (
            game,
            {name: entrants[name] for name in sides},
            itertools.count(seed),
        )
        # An entrant's larger tables are added up, so each needs luck of its own.
        own_luck = zlib.crc32("\0".join(sides).encode(errors="replace")) << 64 if len(sides) > 2 else 0
        self._chance, self._choices = generators(seed + own_luck)
        self.games, self.forfeits = 0, np.zeros(len(sides), np.int64)
        self.ahead = np.zeros((len(sides), len(sides)), np.int64)  # How often each side ended ahead of each other.
        # By side: its shares of the win, and its rewards. By pair of sides: the first's results, and half its lead.
        self.wins, self.rewards = defaultdict[int, Tally](Tally), defaultdict[int, Tally](Tally)
        self.duels, self.leads = defaultdict[tuple[int, int], Tally](Tally), defaultdict[tuple[int, int], Tally](Tally)
        # The same as `wins` and `duels`, without the dice's luck.
        self.luck_free_wins, self.luck_free_duels = (
            defaultdict[int, Tally](Tally),
            defaultdict[tuple[int, int], Tally](Tally),
        )

    def play(self, games: int, lucks: Lucks) -> Iterator[None]:
        """Yields after each batch."""
        orders = self._orders()
        for size, seatings in deals(games, len(orders), self._chance):
            results, lucky = [], []
            for order, dice, luck in zip(orders, seatings, lucks.of_batch(size, len(seatings)), strict=False):
                results.append(self._play(order, size, dice, luck))
                if luck:
                    lucky.append(_luck_by_sides(luck, order.argsort().tolist()))
                self.games += size
                yield
            returns, points = np.stack(results, axis=2)
            self._count(returns, points, np.stack(lucky, axis=1) if lucky else None)

    def _orders(self) -> list[np.ndarray]:
        """Each gives the side in each seat: all orders, or else the rotations and reflections of a few."""
        seats = len(self.sides)
        if math.factorial(seats) <= _MOST_ORDERS:
            firsts = [np.array((0, *rest)) for rest in itertools.permutations(range(1, seats))]
        else:
            shuffled = [self._choices.permutation(seats) for _ in range(max(1, _MOST_ORDERS // (2 * seats)))]
            firsts = [order[::way] for order in shuffled for way in (1, -1)]
        return [np.roll(order, turn) for order in firsts for turn in range(seats)]

    def _play(self, order: np.ndarray, games: int, dice: np.random.Generator, luck: Luck | None) -> np.ndarray:
        """Returns the rewards and the points that break ties among losers, each as (games, sides)."""
        game, offended, seed = self._game, np.zeros((games, len(order)), bool), next(self._batch_seeds)

        def choose(seat: int, view: View) -> np.ndarray:
            name = self.sides[order[seat]]
            with _failing_as(name):
                actions, legal = ask(self._agents[name], view, game.mask(view), self._choices)
            return np.where(legal, actions, WAIT)

        def seen(seat: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
            offended[rows, seat] = actions == WAIT
            if luck:
                luck.see(rows, view)

        for name, agent in self._agents.items():  # Nobody may remember the deals from another seat.
            with _failing_as(name):
                afresh(agent, seed)
        with global_generators(seed):
            play_out(game, state := game.start(games, dice), choose, dice, seen=seen)
        # An illegal move loses, and the others who still stand share the win. Among several losers, points decide.
        forfeited, returns, by_side = offended.any(axis=1, keepdims=True), game.returns(state), order.argsort()
        if forfeited.any():
            penalty, prize = game.forfeit_rewards()
            returns = np.where(offended, penalty, np.where(forfeited & game.stakes, prize, returns))
        points = np.where(forfeited | (returns >= 0) | game.stakes, 0, game.scores(state))
        self.forfeits += offended.sum(axis=0)[by_side]
        return np.stack([returns, points])[:, :, by_side]

    def _count(self, returns: np.ndarray, points: np.ndarray, luck: np.ndarray | None) -> None:
        """The first two are (deals, orders, sides). `luck` is `_luck_by_sides` for the first deals, by order."""
        wins = shares_of_the_win(returns)
        for side in range(len(self.sides)):
            self.wins[side] += Tally.of(wins[..., side])
            self.rewards[side] += Tally.of(returns[..., side])
            if luck is not None:
                self.luck_free_wins[side] += Tally.of(wins[: len(luck), :, side] - luck[..., side, side])
        for one, other in itertools.permutations(range(len(self.sides)), 2):
            leads, margins = (values[..., one] - values[..., other] for values in (returns, points))
            outcomes = np.sign(np.where(leads, leads, margins))
            self.ahead[one, other] += (outcomes > 0).sum()
            self.duels[one, other] += Tally.of((outcomes + 1) / 2)
            self.leads[one, other] += Tally.of(leads / 2)
            if luck is not None:
                self.luck_free_duels[one, other] += Tally.of((outcomes[: len(luck)] + 1) / 2 - luck[..., one, other])


def _luck_by_sides(luck: Luck, seats: list[int]) -> np.ndarray:
    """(games, sides, sides): each side's luck in ending ahead of each other, and on the diagonal in winning."""
    table, sides = np.zeros((luck.games, len(seats), len(seats))), np.arange(len(seats))
    table[:, sides, sides] = in_winning = luck.in_shares(seats)
    for one, other in itertools.combinations(sides, 2):
        ahead = luck.in_shares([seats[one], seats[other]]) if len(seats) > 2 else in_winning
        table[:, [one, other], [other, one]] = ahead
    return table


@contextlib.contextmanager
def _failing_as(name: str) -> Iterator[None]:
    """Put an agent's failure under its name in the arena, since two agents may call themselves the same."""
    try:
        yield
    except AgentError as error:
        raise AgentError(name, error.cause) from error


def _added_up(tables: Mapping[Names, _Table], failed: dict[str, str], stakes: bool) -> Standings:
    wins, winnings, forfeits = defaultdict[str, Tally](Tally), defaultdict[str, list[Tally]](list), Counter[str]()
    luck_free_wins = defaultdict[str, Tally](Tally)
    meetings = defaultdict[tuple[str, str], list[tuple[_Table, int, int]]](list)  # Each with the pair's two sides.
    for seated, table in tables.items():
        for name in dict.fromkeys(seated):
            sides = [side for side, own in enumerate(table.sides) if own == name]
            wins[name] = sum((table.wins[side] for side in sides), wins[name])
            luck_free_wins[name] = sum((table.luck_free_wins[side] for side in sides), luck_free_wins[name])
            winnings[name] += (table.rewards[side] for side in sides)
            forfeits[name] += int(table.forfeits[sides].sum())
        # Each pair counts a game once, whatever further seats the two take.
        for a, b in itertools.combinations(seated if len(seated) == 2 else dict.fromkeys(seated), 2):
            a, b = (b, a) if (b, a) in meetings else (a, b)
            meetings[a, b].append((table, table.sides.index(a), table.sides.index(b) + (a == b)))
    return Standings(
        pairs=[_pair(*names, met, stakes) for names, met in meetings.items()],
        shares={name: tally.mean for name, tally in wins.items()},
        failed=failed,
        shares_ci95={name: tally.share_interval() for name, tally in wins.items()},
        forfeits=dict(+forfeits),
        winnings=dict(winnings) if stakes else {},
        luck_free={name: tally for name, tally in luck_free_wins.items() if tally.games},
    )


def _pair(a: str, b: str, meetings: Sequence[tuple[_Table, int, int]], stakes: bool) -> Pair:
    won = sum(int(table.ahead[one, other]) for table, one, other in meetings)
    lost = sum(int(table.ahead[other, one]) for table, one, other in meetings)
    duels = sum((table.duels[one, other] for table, one, other in meetings), Tally())
    leads = sum((table.leads[one, other] for table, one, other in meetings), Tally())
    luck_free_duels = sum((table.luck_free_duels[one, other] for table, one, other in meetings), Tally())
    return Pair(a, b, won, duels.games - won - lost, lost, duels, leads if stakes else None, luck_free_duels)
