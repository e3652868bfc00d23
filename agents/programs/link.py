"""The conversation with one running program: lines of JSON out, and its answers back."""

import contextlib
import json
import os
import shlex
from collections.abc import Callable, Sequence
from typing import Any

from agents.games.adapter import Data
from agents.games.wire import Wire
from agents.programs import pipes
from agents.system import limits
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from general_env.errors import AgentError, UserError, quoted

PREFIX = "program:"
PROTOCOL = 1


def greeting(wire: Wire) -> Data:
    game = wire.game
    return {"type": "hello", "protocol": PROTOCOL, "env": game.id, "players": game.players, "rules": wire.rules()}


def as_line(message: Data) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def words_of(command: str) -> list[str]:
    """As a shell would split it. No shell runs it."""
    try:
        return (
            [word.strip('"') for word in shlex.split(command, posix=False)] if os.name == "nt" else shlex.split(command)
        )
    except ValueError as error:
        raise UserError(f"its command cannot be split into words: {error}") from None


class Link:
    """Any failure ends the program, and is raised under its name."""

    def __init__(self, name: str, timed: bool) -> None:
        words = words_of(name.removeprefix(PREFIX))
        self._name, self._timed, self._unsent = name, timed, list[bytes]()
        self._seconds_to_load = limits.SECONDS_TO_LOAD  # They come on top for its first answers.
        self.is_open, self._process = True, ChildProcess(guarded=True)
        self._call(limits.SECONDS_TO_LOAD, pipes.start, words)

    def tell(self, message: Data) -> None:
        """Send it with the next questions."""
        self._unsent.append(as_line(message))

    def ask(self, requests: Sequence[Data]) -> list[Any]:
        """The move for each request. They may come in any order."""
        seconds = limits.seconds_for(len(requests) + len(self._unsent)) + self._seconds_to_load
        lines, self._unsent, self._seconds_to_load = b"".join([*self._unsent, *map(as_line, requests)]), [], 0
        due, moves = {request["game"] for request in requests}, {}
        for line in self._call(seconds, pipes.exchange, lines, len(requests)):
            answer = self._answer_in(line)
            if type(game := answer.get("game")) is not int or game not in due:
                raise self._failure(f"answered for the game {quoted(game)}, which waits for no move")
            due.remove(game)
            moves[game] = answer["move"]
        return [moves[request["game"]] for request in requests]

    def close(self) -> None:
        with contextlib.suppress(RunError):
            try:
                if self.is_open:
                    self._process.call(pipes.finish, seconds=limits.SECONDS_TO_LEAVE)
            finally:
                self._kill()

    def _answer_in(self, line: bytes) -> Data:
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        match answer:
            case {"move": _}:
                return answer
            case {"error": reason}:
                raise self._failure(f"gave up: {str(reason)[:300]}")
        printed = quoted(line.decode(errors="replace").strip())
        raise self._failure(
            f'printed {printed}, which is no {{"game": ..., "move": ...}}. Remarks go to standard error'
        )

    def _call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._process.call(function, *arguments, seconds=seconds if self._timed else None)
        except RunError as error:
            advice = ". Does it flush each line?" * ("no answer" in str(error))
            raise self._failure(f"{error}{advice}") from None

    def _failure(self, cause: str) -> AgentError:
        self._kill()
        return AgentError(self._name, cause)

    def _kill(self) -> None:
        self.is_open = False
        self._process.close()
