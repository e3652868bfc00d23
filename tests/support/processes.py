"""Real trainer processes, forked from one that has imported torch already, so that each starts at once."""

import importlib
import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

from agents.system.cli import run


def warm_context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.warm_process"])
    return context


def start(*words, before=None, command="train"):
    """`before` is a function and its arguments, to call first in the new process."""
    process = warm_context().Process(target=_run, args=(command, [str(word) for word in words], before), daemon=True)
    process.start()
    return process


def finish(process):
    """Its exit status, and all that it printed."""
    process.join(200)
    process.kill()
    return process.exitcode, Path(f"{process.pid}.log").read_text()


def wait_for(condition, pause=0.01, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def signal_at_file_operation(number, count, delay=0.0):
    """Sends a signal to this process around its `count`th change to the folder `run`."""

    def watch(event, arguments):
        nonlocal count
        writes = event in ("os.rename", "os.remove", "os.mkdir") or (event == "open" and arguments[2] & os.O_EXCL)
        if writes and os.path.relpath(str(arguments[0])).startswith(("run", ".new-")):
            count -= 1
            if count == 0 and delay:
                threading.Timer(delay, os.kill, (os.getpid(), number)).start()
            elif count == 0:
                os.kill(os.getpid(), number)

    sys.addaudithook(watch)


def limit_file_size(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def use_terminal(name):
    os.login_tty(os.open(name, os.O_RDWR))


def _run(command, words, before):
    log = os.open(f"{os.getpid()}.log", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may be running under nohup.
    if before:
        before[0](*before[1:])
    sys.stdout, sys.stderr = (os.fdopen(descriptor, "w", buffering=1, closefd=False) for descriptor in (1, 2))
    run(importlib.import_module(f"agents.{command}").main, words)
