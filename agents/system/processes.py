"""The one way to start a child process. Loky's do not run the main script again, and end with all that they started."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from loky.backend import get_context
from loky.backend.utils import kill_process_tree

from agents.system.errors import RunError
from general_env.errors import UserError


class ChildProcess:
    """Calls functions in another process, one at a time. However its parent ends, that process gets SIGTERM."""

    def __init__(self) -> None:
        context = get_context("loky")
        (self._pipe, calls), (lifeline, self._lifeline) = context.Pipe(), context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(calls, lifeline), daemon=True)
        self._process.start()
        calls.close()
        lifeline.close()

    def call(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Any:
        """The function's result. A `UserError` comes back as it is, and any other failure as a `RunError`."""
        try:
            self._pipe.send((function, arguments))
            if not self._pipe.poll(seconds):
                raise RunError(f"gave no answer within {seconds:.0f} seconds")
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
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
        if self.is_alive():
            kill_process_tree(self._process)


def _serve(calls: Connection, lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with contextlib.suppress(OSError):
            lifeline.poll(None)
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=end_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            function, arguments = calls.recv()
            try:
                calls.send((function(*arguments), None))
            except (UserError, RunError) as error:
                calls.send((None, error))
            except Exception as error:
                calls.send((None, RunError(f"{type(error).__name__}: {error}")))
