"""A study that the first release finished stays finished."""

from pathlib import Path

import pytest
from released import copy_of
from support import files


@pytest.mark.parametrize(("study", "told"), [("grid", "2 were finished before"), ("search", "trial-001")])
def test_running_it_again_trains_nothing_and_moves_nothing(study, told, command):
    before = files(copy_of("studies", "studies"))
    status, output, error = command("sweep", "--config", f"studies/{study}.yaml", "--out", f"studies/{study}")
    assert status == 0, error
    assert told in output
    assert not Path("studies", study, ".replaced").exists()
    after = files("studies")
    # A study may add notes of its own, but not within a run.
    assert {path: data for path, data in after.items() if path in before or "seed-0" in path.parts} == before
