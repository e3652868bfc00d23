"""A study that a release finished stays finished."""

from pathlib import Path

import pytest
from released import SCRIPT, copy_of, register_parts
from support import files

STUDIES = [
    ("1", "grid", None),
    ("1", "search", None),
    ("1.1", "grid", "own_parts.py"),
    ("1.1", "search", None),
    ("1.1", "script", SCRIPT),
]


@pytest.mark.parametrize(("release", "study", "code"), STUDIES)
def test_running_it_again_trains_nothing_and_moves_nothing(release, study, code, command, own_registry):
    before, flags = files(copy_of("studies", "studies", release)), []
    if code == SCRIPT:
        register_parts(copy_of("code", "code", release) / code)
    elif code:
        flags = ["--code", copy_of("code", "code", release) / code]
    status, _, error = command("sweep", *flags, "--config", f"studies/{study}.yaml", "--out", f"studies/{study}")
    assert status == 0, error
    assert not Path("studies", study, ".replaced").exists()
    after = files("studies")
    # A study may add notes of its own, but not within a run.
    assert {path: data for path, data in after.items() if path in before or "seed-0" in path.parts} == before
