import contextlib
import os
import time

import pytest

from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from general_env.errors import UserError, whole_number


def test_a_child_answers_outlives_errors_and_says_how_it_ended():
    with contextlib.closing(ChildProcess()) as child:
        pid = child.call(os.getpid)
        with pytest.raises(UserError, match="games must be a whole number"):
            child.call(whole_number, "games", 0, 1)
        with pytest.raises(RunError, match="ZeroDivisionError"):
            child.call(divmod, 1, 0)
        assert child.call(os.getpid) == pid != os.getpid()
        with pytest.raises(RunError, match="exited with status 3"):
            child.call(os._exit, 3)


def test_a_child_that_hangs_is_given_up_and_ended():
    with contextlib.closing(ChildProcess()) as child, pytest.raises(RunError, match="gave no answer"):
        child.call(time.sleep, 999, seconds=0.01)
    assert not child.is_alive()
