"""A program in any language as an agent. It makes whole moves, which are handed to the game step by step."""

import itertools
import threading
from collections.abc import Iterator, Sequence

import numpy as np

from agents.games.adapter import Data
from agents.games.catalogue import wire_of
from agents.games.wire import BadMove
from agents.players.seats import Follower, Seat
from agents.programs.link import Link, greeting
from general_env.errors import AgentError, IllegalMove, quoted
from general_env.game import WAIT, Game, Position, State, View, view_at

RETRIES = 2  # For each decision.
_STEPS_KEPT = 100_000


class ProgramAgent(Follower):
    def __init__(self, game: Game, name: str, timed: bool = False, retries: int = RETRIES) -> None:
        super().__init__(game)
        self.name, self.retries, self.wire, self._timed = name, retries, wire_of(game), timed
        self._ids, self._has_played, self._lock = itertools.count(1), False, threading.Lock()
        self._next_steps: dict[bytes, int] = {}  # Of the moves that `act` has begun, by their positions.
        self._open()

    def start(self, seed: int) -> None:
        """Start the program again if it has played, so that it remembers nothing."""
        if self._has_played or not self.link.is_open:
            self.close()
            self._open()

    def close(self) -> None:
        self.link.close()

    def seat(self, number: int, games: int) -> Seat:
        self._has_played = True
        return _ProgramSeat(self, number, list(itertools.islice(self._ids, games)))

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Nobody tells which games these are, so each request has a new id, and no events."""
        with self._lock:
            if not self.link.is_open:
                self._open()
            self._has_played, actions = True, np.zeros(len(mask), np.int64)
            views = {index: view_at(observation, index) for index in range(len(mask))}
            is_idle = mask[:, 0] & (mask.sum(axis=1) == 1)  # As in a finished game.
            due = [index for index, view in views.items() if not is_idle[index] and _key(view) not in self._next_steps]
            for index in views.keys() - due:
                actions[index] = self._next_steps.get(_key(views[index]), 0)
            for index in views.keys() - due:
                self._next_steps.pop(_key(views[index]), None)
            actions[due] = list(self._begin_moves([views[index] for index in due]))
            return actions

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        raise AgentError(self.name, "is a program, which does not give the probabilities of its moves")

    def decide(self, requests: Sequence[Data], views: Sequence[View]) -> tuple[list["Decision"], int]:
        """For each request its steps, or what was wrong with its last try. Also returns the number of retries."""
        decisions: dict[int, Decision] = {}
        due, retried = list(range(len(requests))), 0
        for left in range(self.retries, -1, -1):
            for index, move in zip(due, self.link.ask([requests[index] for index in due]), strict=True):
                decisions[index] = decision = self._steps(views[index], move)
                if isinstance(decision, BadMove):
                    refusal = {"type": "illegal", "game": requests[index]["game"], "reason": str(decision)}
                    self.link.tell(refusal | {"retries": left})
                    requests[index]["events"] = []
            if not (left and (due := [index for index in due if isinstance(decisions[index], BadMove)])):
                break
            retried += len(due)
        return [decisions[index] for index in range(len(requests))], retried

    def request(self, game_id: int, seat: int, view: View, events: Sequence[Data]) -> Data:
        told = {"events": events, "state": self.wire.state(view, seat), "moves": self.wire.moves(view)}
        return {"type": "turn", "game": game_id, "seat": seat} | told

    def _open(self) -> None:
        self.link, self._has_played = Link(self.name, self._timed), False
        self.link.tell(greeting(self.wire) | self.wire.fixtures() | {"retries": self.retries})

    def _steps(self, view: View, move: object) -> "Decision":
        try:
            if not isinstance(move, dict):
                raise BadMove("a move is an object with an 'action'")
            return self.wire.steps(view, move)
        except BadMove as error:
            return BadMove(f"{quoted(move)} is illegal: {error}")

    def _begin_moves(self, views: Sequence[View]) -> Iterator[int]:
        if len(self._next_steps) > _STEPS_KEPT:  # Games were given up in the middle of a move.
            self._next_steps.clear()
        requests = [self.request(next(self._ids), self.wire.mover(view), view, []) for view in views]
        for request, decision in zip(requests, self.decide(requests, views)[0], strict=True):
            if isinstance(decision, BadMove):
                raise IllegalMove(self.name, f"broke the rules: {decision}")
            self.link.tell({"type": "accepted", "game": request["game"]})
            self._next_steps |= {_key(view): action for view, action in decision[1:]}
            yield decision[0][1]


Decision = list[tuple[View, int]] | BadMove


def _key(view: View) -> bytes:
    return b"".join(view[key].astype(np.int32).tobytes() for key in sorted(view))


class _ProgramSeat(Seat):
    listens = True
    agent: ProgramAgent

    def __init__(self, agent: ProgramAgent, number: int, ids: list[int]) -> None:
        super().__init__(agent)
        self._number, self._ids = number, ids
        self._unheard: list[list[Data]] = [[] for _ in ids]
        self._plans: dict[int, list[int]] = {}  # The steps that are left of each move under way.
        self._offences: dict[int, BadMove] = {}

    def choose(self, rows: np.ndarray, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        due = {row: view_at(view, index) for index, row in enumerate(rows.tolist()) if row not in self._plans}
        requests = [self.agent.request(self._ids[row], self._number, own, self._news(row)) for row, own in due.items()]
        decisions, retried = self.agent.decide(requests, list(due.values())) if due else ([], 0)
        self.retried += retried
        for row, decision in zip(due, decisions, strict=True):
            if isinstance(decision, BadMove):
                self._offences[row] = decision
            else:
                self._plans[row] = [action for _, action in decision]
        return np.array([self._plans[row].pop(0) if row in self._plans else WAIT for row in rows.tolist()])

    def offence(self, row: int, position: Position, action: int) -> str:
        if row in self._offences:
            return f"broke the rules: {self._offences[row]}"
        return super().offence(row, position, action)

    def rest_of_move(self, row: int) -> list[int]:
        return list(self._plans.get(row, ()))

    def take_up(self, row: int, rest_of_move: Sequence[int]) -> None:
        self._plans.pop(row, None)
        if rest_of_move:
            self._plans[row] = list(rest_of_move)

    def hear(self, rows: np.ndarray, games: State, events: Sequence[Sequence[Data]]) -> None:
        for index, row in enumerate(rows.tolist()):
            self._unheard[row] += events[index]
            if self._plans.get(row) == []:
                del self._plans[row]
                self._tell("accepted", row, games[index : index + 1], {})

    def leave(self, state: State, returns: np.ndarray, offended: np.ndarray) -> None:
        for row, (rewards, offenders) in enumerate(zip(returns.tolist(), offended.tolist(), strict=True)):
            ending = {"rewards": rewards, "forfeited_by": offenders.index(True) if any(offenders) else None}
            self._tell("end", row, state[row : row + 1], ending)
        self.agent.link.ask([])

    def _tell(self, kind: str, row: int, game: State, more: Data) -> None:
        state = self.agent.wire.state(self.agent.game.view(game, np.array([self._number])), self._number)
        about = {"type": kind, "game": self._ids[row], "seat": self._number}
        self.agent.link.tell(about | {"events": self._news(row), "state": state} | more)

    def _news(self, row: int) -> list[Data]:
        events, self._unheard[row] = self._unheard[row], []
        return events
