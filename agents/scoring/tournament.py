"""A round robin at tables of two or more. Tables that share no entrant play at the same time."""

import contextlib
import itertools
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from agents.lookup.isolation import Terms, cause_of, entered, threads_for
from agents.lookup.resolving import AgentLike
from agents.players.batches import global_generators
from agents.scoring.intervals import Tally
from agents.scoring.kept_tables import KeptTables
from agents.scoring.luck import Lucks, luck_free_games
from agents.scoring.measuring import number_of_games
from agents.scoring.one_table import Side, Table
from agents.scoring.standings import MOST_PAIRS_LISTED, Pair, Standings
from agents.system.console import Report, notice, progress
from agents.system.threads import each_on_threads
from general_env.agent import Agent
from general_env.errors import AgentError, UserError
from general_env.game import Game

_MOST_TABLES = 200  # Of three or more. Beyond that, they are drawn.

Names = tuple[str, ...]


class RoundRobin:
    """An entrant that fails is dropped with all of its games, so the ratings stay comparable."""

    def __init__(self, game: Game, asked: int | None, terms: Terms, kept: KeptTables | None = None) -> None:
        """Each table plays the number of games that was `asked` for, or else the usual one."""
        self._game, self._games, self._terms, self._kept = game, number_of_games(game, asked), terms, kept
        self._luck_free = luck_free_games(None if asked is None else self._games)
        self._entrants, self._failed, self._played = dict[str, Agent](), dict[str, str](), dict[Names, list[Side]]()
        self._due, self._busy, self._changed, self._games_done = list[Names](), set[str](), threading.Condition(), 0

    def play(self, names: Sequence[str], sources: Mapping[str, AgentLike] = {}) -> Standings:
        threads = threads_for(self._game, [sources.get(name, name) for name in names])
        with contextlib.ExitStack() as stack, global_generators():
            each_on_threads(
                lambda name: self._enter(name, sources.get(name, name), stack), dict.fromkeys(names), threads
            )
            while True:  # When one has failed, the others' tables are set anew.
                tables = _tables(
                    [name for name in names if name not in self._failed], self._game.players, self._terms.seed
                )
                if not self._find_those_due(tables):
                    break
                self._games_done = self._games * (len(tables) - len(self._due))
                side_by_side = min(threads, len(self._due), max(len(self._entrants) // self._game.players, 1))
                with progress("Playing", self._games * len(tables), self._games_done) as report:
                    each_on_threads(self._play_those_due, [report] * side_by_side, side_by_side)
        failed = {name: self._failed[name] for name in names if name in self._failed}
        return _added_up({seated: self._played[seated] for seated in tables}, failed, self._game.stakes)

    def _enter(self, name: str, source: AgentLike, stack: contextlib.ExitStack) -> None:
        try:
            if self._kept:
                self._kept.note_version(name)
            self._entrants[name] = stack.enter_context(entered(source, self._game, self._terms))
        except UserError as error:
            self._failed[name] = cause_of(error)

    def _find_those_due(self, tables: Sequence[Names]) -> bool:
        if len(tables) > MOST_PAIRS_LISTED:  # Taking the luck out would be most of the work.
            self._luck_free = 0
        if self._kept and not self._played:
            self._played = {seated: sides for seated in tables if (sides := self._kept.get(seated))}
            if self._played:
                notice(f"The results of {len(self._played):,} of {len(tables):,} tables are kept from before.")
        self._due = [seated for seated in tables if seated not in self._played]
        return bool(self._due)

    def _play_those_due(self, report: Report) -> None:
        while seated := self._next_free_table():
            try:
                table = Table(self._game, self._entrants, seated, self._terms.seed)
                for games in table.play(self._games, Lucks(self._game, self._luck_free)):
                    self._games_done += games
                    report(self._games_done, " against ".join(seated))
                with self._changed:
                    self._played[seated] = table.sides
                    if self._kept:
                        self._kept.add(table.sides)
            except AgentError as error:
                self._failed[error.agent] = error.cause
            finally:
                with self._changed:
                    self._busy -= set(seated)
                    self._changed.notify_all()

    def _next_free_table(self) -> Names | None:
        with self._changed:
            while due := [seated for seated in self._due if self._failed.keys().isdisjoint(seated)]:
                if free := next(filter(self._busy.isdisjoint, due), None):
                    self._due.remove(free)
                    self._busy |= set(free)
                    return free
                self._changed.wait()
        return None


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


def _added_up(tables: Mapping[Names, list[Side]], failed: dict[str, str], stakes: bool) -> Standings:
    own = defaultdict[str, list[Side]](list)
    meetings = defaultdict[tuple[str, str], list[tuple[list[Side], int, int]]](list)  # Each with the pair's two sides.
    for seated, sides in tables.items():
        names = [side.name for side in sides]
        for name in dict.fromkeys(seated):
            own[name] += (side for side in sides if side.name == name)
        # Each pair counts a game once, whatever further seats the two take.
        for a, b in itertools.combinations(seated if len(seated) == 2 else dict.fromkeys(seated), 2):
            a, b = (b, a) if (b, a) in meetings else (a, b)
            meetings[a, b].append((sides, names.index(a), names.index(b) + (a == b)))
    wins = {name: sum((side.wins for side in sides), Tally()) for name, sides in own.items()}
    return Standings(
        pairs=[_pair(*names, met, stakes) for names, met in meetings.items()],
        shares={name: tally.mean for name, tally in wins.items()},
        failed=failed,
        shares_ci95={name: tally.share_interval() for name, tally in wins.items()},
        forfeits=dict(+Counter({name: sum(side.forfeits for side in sides) for name, sides in own.items()})),
        winnings={name: [side.rewards for side in sides] for name, sides in own.items() if stakes},
        luck_free={
            name: tally for name, sides in own.items() if (tally := _if_all([s.luck_free_wins for s in sides])).games
        },
    )


def _pair(a: str, b: str, meetings: Sequence[tuple[list[Side], int, int]], stakes: bool) -> Pair:
    won = sum(sides[one].ahead[other] for sides, one, other in meetings)
    lost = sum(sides[other].ahead[one] for sides, one, other in meetings)
    duels = sum((sides[one].duels[other] for sides, one, other in meetings), Tally())
    leads = sum((sides[one].leads[other] for sides, one, other in meetings), Tally())
    luck_free = _if_all([sides[one].luck_free_duels[other] for sides, one, other in meetings])
    return Pair(a, b, won, duels.games - won - lost, lost, duels, leads if stakes else None, luck_free)


def _if_all(tallies: Sequence[Tally]) -> Tally:
    """Their sum, or nothing if one is empty, since the rest would be against only some of the field."""
    return sum(tallies, Tally()) if all(tally.games for tally in tallies) else Tally()
