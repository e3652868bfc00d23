import contextlib
import multiprocessing
import os
from pathlib import Path

import psutil
import pytest
from support.process_trees import is_running, process_tree
from support.processes import wait_for

from agents.system.errors import RunError
from agents.system.processes import ChildProcess

FORKS = """
import os, pathlib, re, time
def fork(leave):
    if not os.fork():
        leave()
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(300)
        os._exit(0)
def agent(observation, mask):
    fork(lambda: None)
    fork(os.setsid)
    while len(list(pathlib.Path().glob("*.pid"))) < 2:
        time.sleep(0.01)
    pathlib.Path(f"{os.getpid()}.pid").touch()
    ENDING
"""


def noted_pids():
    return [int(file.stem) for file in Path().glob("*.pid")]


def survivors():
    found = []
    for pid in noted_pids():
        with contextlib.suppress(psutil.NoSuchProcess):
            found += filter(is_running, [psutil.Process(pid)])
    return found


@pytest.fixture
def forking_agent():
    yield lambda ending: Path("forks.py").write_text(FORKS.replace("ENDING", ending))
    for process in survivors():
        process.kill()


def test_an_entrant_that_exits_takes_its_forks_along(command, forking_agent):
    forking_agent("os._exit(3)")
    out = command("arena", "forks.py", "random", "--games", 2)[1]
    assert (len(noted_pids()), survivors()) == (3, [])
    assert "exited with status 3" in out


def test_a_stuck_entrant_and_its_forks_end_when_the_command_is_killed(forking_agent):
    forking_agent("re.match('(a+)+b', 'a' * 99)")  # No other thread of its process runs meanwhile.
    with process_tree("-m", "agents.arena", "forks.py", "random", "--games", "2") as parent:
        wait_for(lambda: len(noted_pids()) == 3)
        parent.kill()
        wait_for(lambda: not survivors())


def test_a_child_saves_when_asked_to_end_and_then_ends_though_it_is_blocked():
    as_on_windows = """
import os, pathlib, signal
from agents.system import child
child.SECONDS_TO_END = 1
os.kill = lambda pid, number: os._exit(number)
signal.signal(signal.SIGTERM, lambda *_, note=pathlib.Path("saved"): note.touch())
"""
    blocked = "import os, time\nwhile not os.path.exists('saved'): time.sleep(0.01)\ntime.sleep(999)"
    with contextlib.closing(ChildProcess()) as child:
        child.call(exec, as_on_windows, {})
        child.ask_to_end()
        with pytest.raises(RunError, match="exited with status"):
            child.call(exec, blocked, {})
    assert Path("saved").exists()


def test_a_pools_worker_may_start_a_child(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with contextlib.closing(ChildProcess()) as child:
        assert child.call(os.getppid) == os.getpid()
    assert multiprocessing.current_process().daemon
