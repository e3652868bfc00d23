"""What runs inside a `ChildProcess`. It imports little, since a guard forks, which large libraries do not survive."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn

import psutil

from agents.system.errors import RunError

SECONDS_TO_END = 60.0  # After SIGTERM. A handler has had the time to save by then, or is held up for good.

_ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER.
_JOB_LIMITS, _KILL_ON_CLOSE = 9, 0x2000  # Windows' JobObjectExtendedLimitInformation, and one of its flags.


def main(calls: Connection, lifeline: Connection, guarded: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    # Pools work here as in any program, and loky's own way of starting is not one that they expect.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(None, force=True)
    if guarded and sys.platform != "win32":
        _fork_under_a_guard(calls, lifeline)
    else:
        if guarded:
            _join_a_job()
        _when_cut(lifeline, _end)
    _serve(calls)


def _serve(calls: Connection) -> None:
    from general_env.errors import UserError

    server = os.getpid()
    answer: tuple[object, Exception | None]
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            function, arguments = calls.recv()
            try:
                answer = function(*arguments), None
            except (UserError, RunError) as error:
                answer = None, error
            except Exception as error:
                answer = None, RunError(f"{type(error).__name__}: {error}")
            if os.getpid() != server:  # A stray fork would answer a second time.
                os._exit(0)
            calls.send(answer)


def _when_cut(lifeline: Connection, action: Callable[[], None]) -> None:
    def watch() -> None:
        with contextlib.suppress(OSError):
            lifeline.poll(None)
        action()

    threading.Thread(target=watch, daemon=True).start()


def _end() -> None:
    signal.raise_signal(signal.SIGTERM)  # On Windows, os.kill would run no handler.
    time.sleep(SECONDS_TO_END)
    os._exit(128 + signal.SIGTERM)


def _fork_under_a_guard(calls: Connection, lifeline: Connection) -> None:
    """Returns in a new process. The old one runs no other code, so it can clear up whatever the new one does."""
    os.setsid()  # A signal to the parent's whole group must leave the guard to do that.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    if worker := os.fork():
        calls.close()
        _guard(worker, lifeline)
    os.setpgid(0, 0)


def _guard(worker: int, lifeline: Connection) -> NoReturn:
    def kill_descendants(*_: object) -> None:
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()

    signal.signal(signal.SIGTERM, kill_descendants)
    _when_cut(lifeline, kill_descendants)
    while (ended := os.wait())[0] != worker:
        pass
    with contextlib.suppress(OSError):
        os.killpg(worker, signal.SIGKILL)  # Where orphans cannot be adopted, their group still finds them.
    with contextlib.suppress(ChildProcessError):
        while True:
            kill_descendants()
            os.wait()
    status = os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)


def _join_a_job() -> None:
    """Windows kills all of a job's processes when its last handle closes, and only this process holds one."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job, limits = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), struct.pack("16xI124x", _KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _JOB_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
