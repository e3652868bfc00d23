"""The one way to start a child process. Loky's do not run the main script again."""

import contextlib
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from loky.backend import get_context
from loky.backend.utils import kill_process_tree

from agents.system import child
from agents.system.errors import RunError

_SECONDS_TO_EXIT = 5

_forking: Any = None


@contextlib.contextmanager
def forking_after(module: str) -> Iterator[None]:
    """Within it, guarded children are forked from a process that has imported the module, which saves each a second.

    That is safe only on Linux. It is for our commands alone, since such a child imports the main module again.
    """
    global _forking
    if sys.platform == "linux":
        os.environ.update(_hashing())
        _forking = multiprocessing.get_context("forkserver")
        _forking.set_forkserver_preload([module])
    try:
        yield
    finally:
        _forking = None


def _hashing() -> dict[str, str]:
    return {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}  # It decides the order of a set of strings.


class ChildProcess:
    """Calls functions in another process, one at a time. However its parent ends, that process gets SIGTERM.

    A `guarded` one is for code that is not ours. It is killed instead, and nothing that it started outlives it.
    """

    def __init__(self, *, guarded: bool = False) -> None:
        context = _forking if guarded and _forking else get_context("loky")
        (self._pipe, calls), (lifeline, self._lifeline) = context.Pipe(), context.Pipe(duplex=False)
        variables = {} if context is _forking else {"env": _hashing()}
        self._process = context.Process(target=child.main, args=(calls, lifeline, guarded), daemon=True, **variables)
        self._guarded = guarded
        # A pool's worker may have no children, lest it orphan them. The lifeline already sees to that.
        parent = multiprocessing.current_process()
        was_daemon, parent.daemon = parent.daemon, False
        try:
            self._process.start()
        finally:
            parent.daemon = was_daemon
        calls.close()
        lifeline.close()

    def call(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Any:
        """The function's result. A `UserError` comes back as it is, and any other failure as a `RunError`."""
        self.ask(function, *arguments)
        return self.answer(seconds)

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Begin a `call`, without waiting for its `answer`."""
        with contextlib.suppress(OSError):  # The answer says that the process has ended.
            self._pipe.send((function, arguments))

    def answer(self, seconds: float | None = None) -> Any:
        try:
            if not self._pipe.poll(seconds):
                raise RunError(f"gave no answer within {seconds:.0f} seconds")
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(_SECONDS_TO_EXIT)
            raise RunError(f"exited with status {self._process.exitcode}") from None
        if error:
            raise error
        return result

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def ask_to_end(self) -> None:
        self._lifeline.close()

    def close(self, patience: float = 0) -> None:
        """Kill the process, unless it ends by itself within `patience` seconds."""
        self._process.join(patience)
        if self._guarded:  # The guard finds more of its descendants than we can from here.
            self._process.terminate()
            self._process.join(_SECONDS_TO_EXIT)
        if self.is_alive():
            kill_process_tree(self._process)
