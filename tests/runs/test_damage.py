"""Each file of a run folder in turn is cut or missing. A command then gives the right answer or names it."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, curve, weights
from support.runs import edit_summary, quick_config, record_ends, report_rows, summary_of

from agents.registry import load_agent
from agents.train import resume, train

RELEASED = ROOT / "tests/promises/release-1/folders"
UNREAD = {
    "train": ("tfevents", "init_from/"),
    "evaluate": ("tfevents", "metrics", "init_from/", "opponent/", "checkpoints/"),
    "report": (".safetensors",),
}


pytestmark = pytest.mark.usefixtures("short_evaluations", "no_plots")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(quick_config(), out=tmp_path_factory.mktemp("finished") / "run")


@pytest.fixture(scope="module")
def with_copies(tmp_path_factory):
    """It has copies of two other runs, and two files of curves."""
    home = tmp_path_factory.mktemp("copies")
    first = train(quick_config("dqn", env={"players": 3}, total_steps=8), out=home / "first")
    config = quick_config("dqn", init_from=first, env={"opponent": first, "players": 3}, total_steps=8)
    folder = train(config, overrides={"dqn.epsilon_end": 0.25, "keep_checkpoints": 2}, out=home / "run")
    return resume(folder, overrides={"total_steps": 16})


@pytest.fixture
def run(finished):
    return Path(shutil.copytree(finished, "run"))


def damaged_forms(path):
    """Missing, and cut where what is left is most easily taken for the whole: at the end of a line or a record."""
    data = path.read_bytes()
    if "tfevents" in path.name:
        ends = record_ends(data)
        return [None, data[: ends[len(ends) // 2]]]
    if path.suffix == ".safetensors":
        return [None, data[:-4]]
    return [None, data[: data.rindex(b"\n", 0, len(data) * 3 // 4) + 1], data[:-2]]


def answer(command, name, end):
    """What the command gives for the folder `run`, or None if it refuses, and what it remarks."""
    words = {"train": ["--resume", "run", f"total_steps={end}"], "evaluate": ["run", "--games", 4, "--json"]}
    status, output, error = command(name, *words.get(name, ["run"]))
    assert status in (0, 2), error
    if status:
        return None, error
    if name == "report":
        return [report_rows(f"{table}.csv") for table in ("results", "runs", "curves")], error
    return weights("run") if name == "train" else json.loads(output), error


@pytest.mark.parametrize("name", ["train", "evaluate", "report"])
@pytest.mark.parametrize("stored_format", [3, 1])
def test_each_damaged_file_is_named_or_does_no_harm(command, name, stored_format, request):
    released = RELEASED / ("three-seats" if name == "evaluate" else "finished-dqn")  # No exact score, which is slow.
    whole = request.getfixturevalue("with_copies") if stored_format == 3 else released

    def answer_with(file, content):
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree(whole, "run")
        Path("run", file).unlink()
        if content is not None:
            Path("run", file).write_bytes(content)
        return answer(command, name, summary_of(whole)["steps"] + 1)

    right = answer_with(".lock", None)[0]
    assert right
    files = [path.relative_to(whole) for path in sorted(whole.rglob("[!.]*.*"))]
    files = [file for file in files if file.parts[0] != "baselines" or file.parts[1] == "greedy"]
    assert len(files) >= (15 if stored_format == 3 else 6)
    for file in files:
        # A file that the command has no use for is only taken away, to save time.
        unread = any(part in file.as_posix() for part in UNREAD[name])
        for content in damaged_forms(whole / file)[: 1 if unread else None]:
            given, remarks = answer_with(file, content)
            case = file, content and len(content), remarks
            missing_as = (file.parent if file.parent.name else "events") if content is None else file.name
            assert given == right or file.name in remarks or str(missing_as) in remarks, case
            if given and name == "report":
                assert given[0][0] | {"setting": ""} == right[0][0] | {"setting": ""}, case
            elif given:
                assert given == right, case


@pytest.mark.parametrize("whole", ["finished", RELEASED / "finished-ppo"], ids=["today", "format 1"])
def test_a_report_takes_no_final_score_from_cut_curves(command, whole, request):
    run = Path(shutil.copytree(request.getfixturevalue(whole) if whole == "finished" else whole, "run"))
    (run / "metrics.jsonl").unlink(missing_ok=True)
    data = (events := run / "events.out.tfevents.000001").read_bytes()
    events.write_bytes(data[: max(end for end in record_ends(data) if end < data.rindex(b"eval/mean_score"))])
    status, _, error = command("report", run)
    final = summary_of(run)["results"]["eval/percent_of_optimum"]
    assert (status, float(report_rows()[0]["IQM"])) == (0, pytest.approx(final))
    assert str(events) in error


def test_a_cut_config_resumes_with_the_settings_that_it_lost():
    config = quick_config(optimizer={"learning_rate": 0.02})
    cut = Path(shutil.copytree(whole := train(config, out="whole"), "cut"))
    text = (cut / "config.yaml").read_text()
    (cut / "config.yaml").write_text(text[: text.index("optimizer:")])
    for folder in (whole, cut):
        resume(folder, overrides={"total_steps": 160})
    assert weights(cut) == weights(whole)
    assert (cut / "config.yaml").read_text() == (whole / "config.yaml").read_text()


def test_an_edit_of_the_config_works_or_is_refused_with_the_old_value(run):
    text = (run / "config.yaml").read_text()
    (run / "config.yaml").write_text(text.replace("learning_rate: 0.003", "learning_rate: 0.1"))
    with pytest.raises(ValueError, match=r"(?s)config\.yaml, line.*trained with optimizer\.learning_rate=0\.003"):
        resume(run, overrides={"total_steps": 160})
    text = text.replace("total_steps: 128", "total_steps: 192").replace("log_steps: 32", "log_steps: 64")
    (run / "config.yaml").write_text(text)
    assert [step for step, _ in curve(resume(run), "train/loss")] == [32, 64, 96, 128, 192]
    assert weights(resume(run)) == weights(train(run / "config.yaml"))


def test_a_checkpoint_of_another_run_is_refused(run):
    other = train(quick_config(seed=1))
    shutil.copy(max((other / "checkpoints").iterdir()), run / "checkpoints")
    with pytest.raises(ValueError, match="comes from another run: its seed differs"):
        resume(run, overrides={"total_steps": 160})


def test_a_run_whose_final_weights_are_damaged_is_trained_to_its_end_again(command, run, finished):
    for path in (run / "model.safetensors", max((run / "checkpoints").iterdir())):
        path.write_bytes(path.read_bytes()[:100])
    status, _, error = command("train", "--resume", run)
    assert (status, weights(run)) == (0, weights(finished))
    assert "from step 64" in error
    assert curve(run, "eval/mean_score") == curve(finished, "eval/mean_score")


@pytest.mark.parametrize("key", ["env", "seconds", "players", "rules", "results", "algo"])
def test_a_summary_without_a_key_costs_only_its_run(command, run, finished, key):
    edit_summary(run, key)
    status, _, error = command("report", run, finished)
    assert (status, [row["run"] for row in report_rows("runs.csv")]) == (0, [str(finished)])
    assert f"{run / 'summary.json'} is damaged: its '{key}'" in error


@pytest.mark.parametrize("file", ["summary.json", "config.yaml"])
def test_a_stored_file_above_the_reading_limit_opens(file):
    run = Path(shutil.copytree(RELEASED / "finished-ppo", "run"))
    (run / file).write_bytes((run / file).read_bytes() + (b" " * 999 + b"\n") * 300)
    assert load_agent(run).game.rules.rolls == 2
