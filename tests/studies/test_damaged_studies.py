"""A damaged file of a study costs no sound work, and never changes a figure."""

import json
import shutil
from pathlib import Path

import pytest
from support import files, weights

from agents import sweep
from agents.config import reading
from agents.studies.segments import train_segment
from agents.system.user_code import for_workers

COMMON = """overrides:
  total_steps: 64
  checkpoint_steps: 32
  env: {num_envs: 4, rules: {rolls: 1}}
  network: {width: 2, depth: 1}
  evaluation: {steps: 16, games: 4}
"""
STUDIES = {
    "grid": COMMON + "seeds: [0, 1]",
    "search": COMMON + "seeds: [0, 1]\nsearch: {trials: 1, space: {ppo.gamma: {low: 0.5, high: 1}}}",
}
RUNS = {"grid": Path("runs/grid/base/seed-0"), "search": Path("runs/search/trial-000/seed-0")}
LAST = "checkpoints/step-000000000064.safetensors"
DAMAGES = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3]),
    "emptied": lambda path: path.write_bytes(b""),
    "missing": Path.unlink,
}


class WorkersHere:
    slots = segments = 1

    def __init__(self, plans):
        pass

    def train(self, recipe, folder, until, threads):
        train_segment(for_workers(), recipe, folder, until)

    def close(self):
        pass


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home := tmp_path_factory.mktemp("studies"))
        patch.setattr(sweep, "LocalWorkers", WorkersHere)
        for name, text in STUDIES.items():
            Path(f"{name}.yaml").write_text(text)
            sweep.main(["--config", f"{name}.yaml"])
    return home


@pytest.fixture
def rerun(finished, command, monkeypatch):
    shutil.copytree(finished, ".", dirs_exist_ok=True)
    monkeypatch.setattr(sweep, "LocalWorkers", WorkersHere)

    def call(name):
        status, output, error = command("sweep", "--config", f"{name}.yaml")
        assert "other settings" not in error
        assert not Path("runs", name, ".replaced").exists()
        return status, output, error

    return call


def retune(monkeypatch):
    Path("bundled").mkdir()
    Path("bundled/quickstart.yaml").write_text("ppo: {epochs: 7}")
    monkeypatch.setattr(reading, "_BUNDLED", Path("bundled").resolve())


@pytest.mark.parametrize(("study", "damage"), [("grid", "missing"), ("grid", "emptied"), ("search", "cut")])
def test_each_file_in_turn_gives_the_right_answer_or_is_named(study, damage, rerun):
    sound = files(f"runs/{study}")
    _, answer, _ = rerun(study)
    # The other seed's files are like these, and so are the baselines' curves.
    paths = [path for path in sound if {"seed-1", "baselines", ".lock"}.isdisjoint(path.parts)]
    assert {"config.yaml", "summary.json", "model.safetensors", "quickstart.yaml"} < {path.name for path in paths}
    for path in paths:
        DAMAGES[damage](path)
        before = files(f"runs/{study}")
        status, output, error = rerun(study)
        if status:
            assert path.name in error and str(path.parent) in error
            assert "trial-000" not in output and "2 were finished" not in output
        else:
            assert output == answer
        assert files(f"runs/{study}") == before
        path.write_bytes(sound[path])


@pytest.mark.parametrize("study", STUDIES)
def test_lost_final_weights_are_trained_again_from_an_earlier_checkpoint(study, rerun):
    run, (_, answer, _) = RUNS[study], rerun(study)
    final = weights(run)
    for name in ("model.safetensors", LAST):
        DAMAGES["cut"](run / name)
    assert rerun(study)[:2] == (0, answer.replace("2 were finished", "1 were finished"))
    assert weights(run) == final


@pytest.mark.parametrize("study", STUDIES)
def test_a_run_without_any_weights_is_named_and_once_deleted_is_trained_anew(study, rerun):
    run, other = RUNS[study], RUNS[study].with_name("seed-1")
    final, kept = weights(run), files(other)
    (run / "model.safetensors").unlink()
    shutil.rmtree(run / "checkpoints")
    status, output, error = rerun(study)
    assert (status, "2 were finished" in output) == (1, False)
    assert str(run / "model.safetensors") in error and f"delete {run} " in error
    shutil.rmtree(run)
    assert (rerun(study)[0], weights(run), files(other)) == (0, final, kept)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_lost_recipe_is_named_once_the_bundled_one_has_changed(damage, rerun, monkeypatch):
    retune(monkeypatch)
    assert "2 were finished before" in rerun("grid")[1]
    DAMAGES[damage](kept := Path("runs/grid/.bases/quickstart.yaml"))
    monkeypatch.setattr("agents.studies.bases._OF_FORMAT_1", Path("bundled"))
    status, _, error = rerun("grid")
    assert (status, f"{kept} is missing or damaged" in error) == (2, True)


def test_a_trial_that_goes_on_takes_no_later_score_for_an_earlier_quarter(rerun):
    record = json.loads((path := Path("runs/search/trial-000/trial.json")).read_text())
    del record["scores"]["1"]  # As when the first evaluation comes in the second quarter.
    path.write_text(json.dumps(record | {"state": "RUNNING"}))
    assert rerun("search")[0] == 0
    assert json.loads(path.read_text()) == record


def test_a_search_on_other_seeds_is_set_aside(rerun, command):
    Path("search.yaml").write_text(STUDIES["search"].replace("[0, 1]", "[0]"))
    status, _, error = command("sweep", "--config", "search.yaml")
    assert (status, "trial-000 came from other settings" in error) == (0, True)


def test_a_search_is_kept_on_a_disk_that_lists_files_in_another_order(rerun, trained_run, monkeypatch):
    config = "base: run/config.yaml\noverrides: {init_from: run, total_steps: 128}\n"
    shutil.copytree(trained_run, "run")
    Path("moved.yaml").write_text(config + "search: {trials: 1, space: {ppo.epochs: [1]}}")
    answer, listing = rerun("moved")[:2], Path.rglob
    monkeypatch.setattr(Path, "rglob", lambda path, pattern: reversed(list(listing(path, pattern))))
    assert rerun("moved")[:2] == answer
    assert answer[0] == 0
