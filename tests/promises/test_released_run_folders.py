"""Each release's run folders open, resume and report in this one."""

import numpy as np
import pytest
from released import RELEASES, copy_of, counts, entries_of, run_with_its_code, trained_agent, training_parts
from safetensors.numpy import load_file
from seeded_play import agents_moves
from support import board, files
from support.runs import report_rows, summary_of

from agents.evaluate import evaluate
from agents.logger import RunLogger
from agents.registry import load_agent
from agents.train import resume, train

pytestmark = [
    pytest.mark.usefixtures("own_registry", "short_evaluations"),
    pytest.mark.filterwarnings("ignore:.*forfeits"),
]
RUNS = entries_of("folders.json")


def curves_of(folder):
    events = board(folder)
    return {tag: [[point.step, point.value] for point in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


@pytest.mark.parametrize(("release", "run"), RUNS)
def test_an_agent_makes_the_same_moves_and_its_folder_stays_as_it_is(release, run, capfd):
    folder, then = run_with_its_code(release, run)
    before = files(folder)
    assert agents_moves(trained_agent(folder)) == then["moves"]
    assert files(folder) == before
    # No remark on damage, or on code that has changed. These releases took no digest of an argument.
    assert [line for line in capfd.readouterr().err.splitlines() if "taken on trust" not in line] == []


@pytest.mark.parametrize(("release", "run"), [("1", "dqn"), ("1.1", "three-dqn"), ("1.1", "mix"), ("1.1", "stock-dqn")])
def test_a_damaged_model_falls_back_to_the_checkpoint(release, run):
    folder, then = run_with_its_code(release, run)
    (folder / "model.safetensors").write_bytes(b"")
    assert agents_moves(trained_agent(folder)) == then["moves"]


def test_a_kept_checkpoint_plays_with_its_own_weights():
    folder, then = run_with_its_code("1.1", "finished-ppo")
    assert agents_moves(load_agent(f"{folder}@256")) == then["moves"]
    assert agents_moves(load_agent(f"{folder}@0")) != then["moves"]


@pytest.mark.parametrize("run", ["graph", "mix"])
def test_a_graph_network_makes_the_same_moves_on_another_map(run):
    folder, then = run_with_its_code("1.1", run)
    assert agents_moves(load_agent(folder, **then["elsewhere"]["game"])) == then["elsewhere"]["moves"]


@pytest.mark.parametrize(("release", "run"), RUNS)
def test_a_run_resumes_and_finishes_with_its_curves_whole(release, run, capfd):
    """A stopped run is carried on to its end, and a finished one is extended."""
    folder, then = run_with_its_code(release, run)
    stored, stored_curves, stored_weights = (
        summary_of(folder),
        curves_of(folder),
        load_file(folder / "model.safetensors"),
    )
    overrides = {"total_steps": then["end"]} if run.startswith("finished") else {}
    resume(folder, overrides=overrides, **training_parts(run))

    summary, curves, weights = summary_of(folder), curves_of(folder), load_file(folder / "model.safetensors")
    assert (summary["steps"], summary["evaluation_pending"]) == (then["end"], False)
    assert summary["code"].keys() == stored.get("code", {}).keys()
    assert "edited" not in capfd.readouterr().err  # The digests of its parts are still recognised.
    assert [step for step, _ in curves["eval/mean_score"]] == then["resumed_curve_steps"]
    assert curves["eval/mean_score"][:-1] == then["stored_curve"]
    for tag, points in stored_curves.items():
        assert curves[tag][: len(points)] == points, tag
        assert (np.diff([step for step, _ in curves[tag]]) > 0).all(), tag
    assert len(agents_moves(trained_agent(folder))) == len(then["moves"])
    has_learned = any(not np.array_equal(weights[name], stored_weights[name]) for name in stored_weights)
    assert has_learned == (stored["steps"] < then["end"])  # One run lacked nothing but its last evaluation.


@pytest.mark.parametrize(("run", "kept"), [("rule-with-state", 12), ("script", 1)])
def test_a_rule_finds_its_own_state_as_it_left_it(run, kept):
    """These rules record all that they keep, before and after each update."""
    folder, _ = run_with_its_code("1.1", run)
    stored = curves_of(folder)
    curves = curves_of(resume(folder))
    names = [tag.removeprefix("left/") for tag in stored if tag.startswith("left/")]
    assert len(names) == kept
    for name in names:
        updates = len(stored[f"left/{name}"])
        (_, fresh), (_, left) = stored[f"found/{name}"][0], stored[f"left/{name}"][-1]
        (_, found), (_, changed) = curves[f"found/{name}"][updates], curves[f"left/{name}"][updates]
        assert found == pytest.approx(left, rel=1e-6), name
        assert found != pytest.approx(fresh, rel=1e-6), name
        assert changed != found, name  # An optimiser still steps the very tensors that came back.


def test_a_registered_callback_is_called_after_a_resume():
    folder, then = run_with_its_code("1.1", "registered")
    assert curves_of(resume(folder))["own/steps_seen"][-1] == [then["end"], then["end"]]


def test_a_stored_fingerprint_still_tells_other_features_apart():
    folder, _ = run_with_its_code("1.1", "own-parts")
    with pytest.raises(ValueError, match="other code as its features"):
        resume(folder, **training_parts("own-parts") | {"features": lambda observation: 2 * counts(observation)})


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("run", ["finished-ppo", "finished-dqn"])
def test_a_finished_run_scores_as_it_did_and_is_left_alone(release, run, command):
    before = files(folder := copy_of(f"folders/{run}", run, release))
    assert evaluate(folder, games=2).exact == pytest.approx(summary_of(folder)["results"]["eval/mean_score"], abs=0.01)
    assert command("train", "--resume", folder)[0] == 0
    assert files(folder) == before


@pytest.mark.parametrize("release", RELEASES)
def test_a_report_holds_the_same_figures_and_changes_no_folder(release, command, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # Slow, and the next test draws.
    before = files(copy_of("folders", "folders", release))
    assert command("report", "folders")[0] == 0
    assert files("folders") == before
    for table in ("runs.csv", "curves.csv", "results.csv"):
        then = report_rows(RELEASES[release] / "report" / table)
        now = [{column: row[column] for column in then[0]} for row in report_rows(table)]
        now = [row for row in now if row.get("tag", "eval/").startswith("eval/")]  # Users' own curves came later.
        assert sorted(now, key=str) == sorted(then, key=str)


@pytest.mark.parametrize("release", RELEASES)
def test_old_and_new_runs_of_one_setting_report_together(release, command):
    old = copy_of("folders/finished-ppo", "runs/trained/seed-0", release)
    train(old / "config.yaml", overrides={"seed": 1}, out="runs/trained/seed-1")
    logged = summary_of(copy_of("folders/logger", "runs/logged/seed-0", release))
    with RunLogger(rules=logged["rules"], out="runs/logged/seed-1", settings=logged["settings"] | {"seed": 1}) as log:
        log.evaluate(100, "greedy")
    assert command("report", "runs")[0] == 0
    assert {row["setting"]: row["runs"] for row in report_rows() if row["runs"]} == {"logged": "2", "trained": "2"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_new_run_starts_from_an_old_one_and_plays_against_it(release):
    old, then = run_with_its_code(release, "duel")
    before = files(old)
    new = train(old / "config.yaml", overrides={"init_from": "duel", "env.opponent": "duel", "total_steps": 64})
    for copy in ("init_from", "opponent"):
        assert agents_moves(load_agent(new / copy)) == then["moves"]
    assert files(old) == before
