"""Ctrl-C, SIGTERM, a closed terminal and a scheduler's warning, put off until the work in hand can be saved."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

from agents.system.errors import Interrupted

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
# SLURM, LSF and Grid Engine send these before they end a job. A program that handles one itself keeps it.
_WARNINGS = [getattr(signal, name) for name in ("SIGUSR1", "SIGUSR2", "SIGXCPU") if hasattr(signal, name)]
_INSISTENT = 3  # Wrappers such as make pass a Ctrl-C on, so a second one may be the same press.


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """A list that fills with the signals received. Ctrl-C, pressed again and again, stops at once."""
    received: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if received.count(signal.SIGINT) >= _INSISTENT:
            raise KeyboardInterrupt

    with _handled_by(note):
        yield received


@contextlib.contextmanager
def stopping_on_signals(advice: str) -> Iterator[None]:
    """The first signal raises `Interrupted`. Later ones leave the clearing up in peace."""
    received: list[int] = []

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if len(received) == 1:
            raise Interrupted(number, advice)

    with _handled_by(stop):
        yield


@contextlib.contextmanager
def _handled_by(handle: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in [*_STOPS, *(one for one in _WARNINGS if signal.getsignal(one) == signal.SIG_DFL)]:
            under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
            if not under_nohup:
                previous[number] = signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
