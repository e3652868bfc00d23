"""A class: what it may hand in, what an illegal move costs, and the gradebook."""

import csv
import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support import python

from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.solve import solve
from general_env import make_game
from general_env.observations import sample_view

LAST = "agent = lambda observation, mask: mask.nonzero()[0][-1]"


def last(observation, mask):
    return mask.nonzero()[0][-1]


def strangers_model(path, width, actions=42, *, games="games", name="observation"):
    """It gives scores alone, which like the later actions better."""
    weights = {"weights": np.zeros((width, actions), np.float32), "bias": np.arange(actions, dtype=np.float32)}
    graph = helper.make_graph(
        [helper.make_node("Gemm", [name, *weights], ["scores"])],
        "model",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [games, width])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [games, actions])],
        [numpy_helper.from_array(values, key) for key, values in weights.items()],
    )
    onnx.save(helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]), path)
    return path


def width_of(form):
    game = make_game("General-v0")
    return getattr(game, form)(sample_view(game)).shape[1]


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["agent"]: row for row in csv.DictReader(file)}


def test_an_illegal_move_costs_that_game_and_all_that_was_still_to_come():
    best = load_agent("optimal", rules="mini")

    def careless(observation, mask):
        return 99 if observation["dice"][0] == 3 else best.predict(observation)[0]

    with pytest.warns(UserWarning, match=r"(?s)chose action 99.*Dice: \[?3"):
        result = evaluate(careless, rules="mini", games=3000)
    assert 300 < result.illegal == result.forfeits < 2700
    assert result.points_lost == pytest.approx(result.optimum - result.mean, abs=1.5)
    with pytest.warns(UserWarning, match="lost 10 games"):
        hopeless = evaluate(lambda *_: -1, "escalero", games=10)
    assert (hopeless.share, hopeless.winnings, hopeless.game_points_share) == (0, -1, 0)
    with pytest.raises(ValueError, match="chose action -1"):
        evaluate("greedy", opponent=lambda *_: -1, rules="mini", games=2)


def test_an_illegal_move_that_only_the_sweep_meets_discards_nothing(capfd):
    def rarely_wrong(observation, mask):
        return 99 if (observation["dice"] == 1).all() and observation["roll"] == 3 else last(observation, mask)

    rarely_wrong.sweepable = True
    result = evaluate(rarely_wrong, rules="mini", games=10)
    assert (result.exact, result.mean) == (None, evaluate(last, rules="mini", games=10).mean)
    assert "chose action 99" in capfd.readouterr().err


def test_a_run_scores_the_same_as_a_folder_a_zip_and_a_model(command, trained_run, warm_children):
    assert command("export", trained_run, "--onnx", "run.onnx")[0] == 0
    zipped = shutil.make_archive("run", "zip", trained_run.parent, trained_run.name)
    rows = [
        json.loads(command("evaluate", name, "--games", 50, "--json")[1])[0]
        for name in (trained_run, zipped, "run.onnx")
    ]
    assert [(row["mean"], row["rules"]["rolls"]) for row in rows] == [(rows[0]["mean"], 2)] * 3
    assert rows[2]["exact"] == pytest.approx(rows[0]["exact"], abs=0.01)
    assert "cannot read the observations of Yahtzee" in command("evaluate", "run.onnx", "--env", "yahtzee")[2]


def test_a_strangers_model_is_checked_against_the_game():
    expected = evaluate(last, players=3, games=3).mean
    for form, games in (("features", "games"), ("flat", 1)):
        model = strangers_model("model.onnx", width_of(form), games=games)
        assert evaluate(model, players=3, games=3).mean == expected
    faults = {
        "reads 7 numbers": {"width": 7},
        "has 12 actions": {"actions": 12},
        "exactly 64 positions": {"games": 64},
        "It takes input": {"name": "input"},
    }
    for message, fault in faults.items():
        with pytest.raises(ValueError, match=message):
            load_agent(strangers_model("model.onnx", **{"width": width_of("flat")} | fault))


@pytest.mark.parametrize(
    ("members", "message"),
    [([], "holds 0"), (["a/summary.json", "b/summary.json"], "holds 2"), (["../summary.json"], "summary.json")],
)
def test_a_zip_must_hold_one_run(members, message):
    with zipfile.ZipFile("run.zip", "w") as archive:
        for name in members:
            archive.writestr(name, "{")
    with pytest.raises(ValueError, match=message):
        load_agent("run.zip")


def test_a_class_is_graded_on_the_teachers_game(trained_run):
    """In a command of its own, which forks its entrants."""
    Path("class/ada").mkdir(parents=True)
    Path("class/ada/place.txt").write_text("-1")
    files = {
        "ada/agent.py": "agent = lambda observation, mask: mask.nonzero()[0][int(open('place.txt').read())]",
        "vandal.py": f"import numpy\nnumpy.flatnonzero = None\n{LAST}",
        "<b>.py": LAST,
        "cheat.py": "agent = lambda observation, mask: 41",
        "gone.py": "import os\nos._exit(3)",
        "cut.zip": "PK",
        "cut.onnx": "\xff",
    }
    for name, content in files.items():
        Path("class", name).write_text(content)
    names = [
        *(f"class/{name}" for name in files),
        strangers_model("=model.onnx", width_of("features")),
        str(trained_run),
    ]
    done = python("-m", "agents.evaluate", *names, "--games", 30, "--csv", "grades.csv", "--feedback", "pages")
    rows, seed = rows_of("grades.csv"), int(re.search(r"--seed (\d+)", done.stderr)[1])
    assert (done.returncode, {row["seed"] for row in rows.values()}, seed > 0) == (2, {str(seed)}, True)
    assert {row["game"] for row in rows.values()} == {"General-v0 for 1 player"}
    assert [Path(name).name for name, row in rows.items() if row["error"]] == [
        "vandal.py",
        "gone.py",
        "cut.zip",
        "cut.onnx",
    ]
    assert rows["class/gone.py"]["error"] == "exited with status 3"
    alone = evaluate(last, games=30, seed=seed)
    for name in ("class/ada/agent.py", "class/<b>.py", "'=model.onnx"):
        assert (float(rows[name]["mean"]), float(rows[name]["points_lost"])) == (alone.mean, alone.points_lost)
    assert (rows["class/cheat.py"]["illegal"], rows["class/cheat.py"]["rank"]) == ("30", "5")

    index = Path("pages/index.html").read_text(encoding="utf-8")
    assert ("class/&lt;b&gt;.py" in index, "<b>" in index, "exited with status 3" in index) == (True, False, True)
    assert all(Path("pages", link).is_file() for link in re.findall('href="(.*?)"', index))
    page, worst = Path("pages/class-ada-agent-py.html").read_text(encoding="utf-8"), alone.slips[0]
    assert f"Best is to {worst.best}, so this cost {worst.cost:.2f} points.</p><pre>{worst.position}" in page
    assert "that box is already filled" in Path("pages/class-cheat-py.html").read_text(encoding="utf-8")


def test_the_costliest_move_is_shown_with_the_better_one(command):
    command("evaluate", "random", "--rules", "mini", "--games", 40, "--log", "log", "--feedback", "pages")
    worst = max(map(json.loads, Path("log").read_text().splitlines()), key=lambda line: line["cost"])
    solution, position = solve(rules="mini"), {key: np.array(values) for key, values in worst["position"].items()}
    values = solution.action_values(position)
    better, cost = solution.game.action_name(position, values.argmax()), values.max() - values[worst["action"]]
    shown = f"to {worst['move']}. Best is to {better}, so this cost {cost:.2f} points.</p><pre>"
    assert shown + solution.game.text(position) in Path("pages/random.html").read_text(encoding="utf-8")


def test_no_run_among_several_sets_the_rules_where_the_teacher_has_spoken(command, trained_run, warm_children):
    Path("ada.py").write_text(LAST)

    def rolls(*words):
        return {
            row["rules"]["rolls"]
            for row in json.loads(command("evaluate", trained_run, *words, "--games", 2, "--json")[1])
        }

    assert (rolls("random"), rolls("random", "--env", "general"), rolls("ada.py")) == ({2}, {3}, {3})
    assert (rolls(), rolls("--csv", "late.csv")) == ({2}, {3})


def test_a_gradebook_replaces_only_its_own_files(command):
    words = "evaluate", "random", "--rules", "mini", "--games", 2
    assert [command(*words, "--csv", "a.csv", "--feedback", "pages")[0] for _ in range(2)] == [0, 0]
    for flag, place, file in (
        ("--csv", "a.csv", "a.csv"),
        ("--feedback", "pages", "pages/index.html"),
        ("--log", "a", "a"),
    ):
        Path(file).write_text("mine")
        assert "is there already" in command(*words, flag, place)[2]
        assert Path(file).read_text() == "mine"


def test_a_log_that_was_cut_anywhere_ends_as_a_whole_one(command):
    words = "evaluate", "beginner", "--opponent", "random", "--rules", "mini", "--games", 6, "--json", "--log", "log"
    result, whole = json.loads(command(*words)[1]), Path("log").read_bytes()
    lines = [json.loads(line) for line in whole.splitlines()]
    assert {line["game"] for line in lines} == set(range(6))
    assert sum(line["cost"] for line in lines) / 6 == pytest.approx(result[0]["points_lost"])
    for length in (9, len(whole) // 3, len(whole) - 1, len(whole)):
        Path("log").write_bytes(whole[:length])
        assert (json.loads(command(*words)[1]), Path("log").read_bytes()) == (result, whole)
    assert "was begun with 0 as its seed" in command(*words, "--seed", 1)[2]


def test_positions_are_the_same_for_all_and_an_illegal_answer_is_the_worst_move(command, warm_children):
    Path("mute.py").write_text("agent = lambda observation, mask: -1")
    words = "evaluate", "optimal", "heuristic", "random", "mute.py", "--positions", 200, "--json"
    best, club, blind, mute = json.loads(command(*words)[1])
    assert (best["points_lost"], best["best_moves"], mute["best_moves"], mute["illegal"]) == (0, 1, 0, 200)
    assert 0 < club["points_lost"] < blind["points_lost"] < mute["points_lost"] < 40
    assert "played alone" in command("evaluate", "random", "--positions", 5, "--players", 2)[2]
