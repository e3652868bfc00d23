"""What comes back of the attributes of algorithms, wrappers and callbacks, through a real checkpoint file."""

import dataclasses
import enum
from collections import Counter, defaultdict, deque
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
import torch
from gymnasium.wrappers.utils import RunningMeanStd

from agents.learning.states import ChangedState, WholeState
from agents.runs.archives import read_archive, write_archive

CPU = torch.device("cpu")


class Phase(enum.Enum):
    EARLY = 1
    LATE = 2


class Pair(NamedTuple):
    left: int
    right: object


@dataclasses.dataclass
class Derived:
    size: int

    def __post_init__(self):
        self.double = 2 * self.size


class Owner:
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def warm(self): ...

    def main(self): ...


def through_a_file(saved):
    write_archive(Path("state"), {"state": saved})
    return read_archive(Path("state"))["state"]


def resumed(start, value):
    """What an attribute that began as `start()` and became `value` is after a resume."""
    owner, fresh = Owner(kept=start()), Owner(kept=start())
    state = WholeState(owner, CPU, ())
    owner.kept = value
    WholeState(fresh, CPU, ()).restore(through_a_file(state.save()))
    return fresh.kept


@pytest.mark.parametrize(
    "value",
    [
        Phase.LATE,
        Pair(1, [Pair(2, b"\x00\xff")]),
        SimpleNamespace(best=1.5),
        Counter({(1, 2): 3}),
        defaultdict(float, a=2.0),
        deque([np.float32(1), np.float32(2)], 3),
        {frozenset([1]), "a"},
        Derived(2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_that_appears_during_training_comes_back_as_it_was(value):
    back = resumed(lambda: None, value)
    assert (repr(back) if not isinstance(back, set) else back) == (repr(value) if not isinstance(value, set) else value)
    assert getattr(back, "__dict__", None) == getattr(value, "__dict__", None)


def test_an_enum_member_is_replaced_and_never_changed():
    assert resumed(lambda: Phase.EARLY, Phase.LATE) is Phase.LATE
    assert Phase.EARLY.value == 1


def test_a_shape_and_a_table_of_tables_come_back():
    def table():
        return defaultdict(lambda: defaultdict(lambda: 0.5))

    filled = table()
    filled["state"]["action"] = 2.0
    back = resumed(table, filled)
    assert (back["state"]["action"], back["state"]["other"], back["new"]["action"]) == (2, 0.5, 0.5)
    assert resumed(lambda: None, torch.Size([2, 3])) == (2, 3)


def test_a_function_that_was_swapped_after_setup_is_refused():
    owner = Owner()
    owner.loss = owner.warm
    state = WholeState(owner, CPU, ())
    state.save()
    owner.loss = owner.main
    with pytest.raises(ValueError, match=r"must make self\.loss in setup"):
        state.save()


def test_what_a_wrapper_makes_at_its_first_step_comes_back_or_is_named(capfd):
    owner, fresh = (Owner(moments=None, rng=None, model=None) for _ in range(2))
    state = ChangedState(owner, ())
    owner.moments, owner.rng, owner.model = RunningMeanStd(), np.random.default_rng(5), torch.nn.Linear(1, 1)
    owner.moments.update(np.arange(5.0))
    ChangedState(fresh, ()).restore(through_a_file(state.save()))
    assert (fresh.moments.mean, fresh.rng.random(), fresh.model) == (owner.moments.mean, owner.rng.random(), None)
    assert "Owner.model starts afresh" in capfd.readouterr().err


def test_a_state_outlasts_a_resume_with_the_very_same_object():
    owner, fresh = Owner(best=0), Owner(best=0)
    first = ChangedState(owner, ())
    owner.best = 7
    second = ChangedState(owner, ())
    second.restore(first.save())
    ChangedState(fresh, ()).restore(second.save())
    assert fresh.best == 7
