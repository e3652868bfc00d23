"""A line for each decision of an agent. A log that was cut short is replayed, and the agent is asked only the rest."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from agents.games.adapter import Data
from agents.games.kit import Judge, costs_of
from agents.players.batches import generators
from agents.players.seats import Seat
from agents.system.journal import Journal
from general_env.agent import are_legal
from general_env.errors import UserError
from general_env.game import WAIT, Position, State, View, row, view_of

_MOST_CALLS_A_BATCH = 256  # Up to so many games, each answer is on the disk before the next is asked for.


class DecisionLog:
    def __init__(self, journal: Journal, seed: int) -> None:
        self.journal, self._seed = journal, seed
        self._earlier, self._lines, self._games = journal.earlier(), 0, 0

    def around(self, seat: Seat, number: int, games: int, judge: Judge | None) -> Seat:
        """The seat, with its decisions logged. Its games are numbered on from the last batch's."""
        self._games += games
        return _LoggedSeat(self, seat, number, self._games - games, judge)

    def replay(self, lines: Sequence[Data]) -> list[Data]:
        """The stored ones among the next lines, which must be of the same games and positions."""
        stored = list(itertools.islice(self._earlier, len(lines)))
        for line, own in zip(lines, stored, strict=False):
            self._lines += 1
            if type(own.get("action")) is not int or abs(own["action"]) >= 2**63:
                raise self.journal.damage(self._lines)
            if any(own.get(key) != value for key, value in line.items()):
                raise UserError(
                    f"line {self._lines} of {self.journal.path} is of another position than these games reach. "
                    "Has the opponent changed? Choose another file"
                )
        return stored

    def next_generator(self, lines: int) -> np.random.Generator:
        """For the call that gives the next lines. It does not depend on how many were replayed."""
        self._lines += lines
        return generators((self._lines << 64) + self._seed)[1]


class _LoggedSeat(Seat):
    def __init__(self, log: DecisionLog, seat: Seat, number: int, first_game: int, judge: Judge | None) -> None:
        super().__init__(seat.agent)
        self._log, self._seat, self._number, self._first_game, self._judge = log, seat, number, first_game, judge
        self.listens, self._offences = seat.listens, dict[int, str]()

    def choose(self, rows: np.ndarray, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        columns = {key: values.tolist() for key, values in view.items()}
        lines = [
            {"game": self._first_game + game, "seat": self._number, "position": {k: v[at] for k, v in columns.items()}}
            for at, game in enumerate(rows.tolist())
        ]
        done = self._log.replay(lines)
        for game, line in zip(rows.tolist(), done, strict=False):
            self._seat.take_up(game, line.get("then", ()))
        size = -(-len(rows) // _MOST_CALLS_A_BATCH)
        for start in range(len(done), len(rows), size):
            part = slice(start, start + size)
            answers = self._ask(rows[part], view_of(view, part), mask[part])
            done += (new := [line | answer for line, answer in zip(lines[part], answers, strict=True)])
            self._log.journal.add(*new)
        self.retried += sum(line.get("retries", 0) for line in done)
        self._offences = {line["game"] - self._first_game: line["illegal"] for line in done if "illegal" in line}
        return np.array([line["action"] for line in done], np.int64)

    def _ask(self, rows: np.ndarray, view: View, mask: np.ndarray) -> Iterator[Data]:
        game, retried = self.agent.game, self._seat.retried
        actions = self._seat.choose(rows, view, mask, self._log.next_generator(len(rows)))
        legal = are_legal(actions, mask)
        prices = costs_of(self._judge.points(view), np.where(legal, actions, WAIT)) if self._judge else None
        for index, action in enumerate(actions.tolist()):
            answer: Data = {"action": action}
            if legal[index]:
                answer["move"] = game.action_name(row(view, index), action)
            else:
                answer["illegal"] = self._seat.offence(int(rows[index]), row(view, index), action)
            if rest := self._seat.rest_of_move(int(rows[index])):
                answer["then"] = rest
            if prices:
                answer |= {"best": int(prices[0][index]), "cost": float(prices[1][index])}
            if not index and self._seat.retried > retried:  # Those of the whole call.
                answer["retries"] = self._seat.retried - retried
            yield answer

    def offence(self, row: int, position: Position, action: int) -> str:
        return self._offences.get(row) or super().offence(row, position, action)

    def hear(self, rows: np.ndarray, games: State, events: Sequence[Sequence[Data]]) -> None:
        self._seat.hear(rows, games, events)

    def leave(self, state: State, returns: np.ndarray, offended: np.ndarray) -> None:
        self._seat.leave(state, returns, offended)
