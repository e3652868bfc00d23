"""A run is judged on what it was trained for, on as many games as it can afford."""

import json
from pathlib import Path

import pytest
from support.runs import edit_summary, logged, quick_config, report_rows, summary_of

from agents.evaluate import evaluate
from agents.sweep import sweep
from agents.train import train

pytestmark = pytest.mark.usefixtures("no_plots")


def against(opponent, **changes):
    config = quick_config(env={"opponent": opponent, "rules": "mini"}, **changes)
    return config | {"evaluation": {"steps": 64, "games": 4, "final_games": 40}}


def test_a_run_is_scored_against_its_own_opponent_first(command):
    victim = train(against("self"), out="victim")
    Path("c.json").write_text(json.dumps(against("victim")))
    out = command("train", "--config", "c.json", "--out", "runs/exploiter")[1]
    share = evaluate("runs/exploiter", opponent=victim, games=40).share
    assert "over 40 games against opponent" in out
    assert logged("runs/exploiter", "at_a_glance/wins_against_opponent")[128] == share
    assert summary_of(victim)["objective"] == "eval/share/heuristic"
    command("report", "runs")
    row = report_rows()[0]
    assert (row["measure"], float(row["mean"])) == ("share of wins against opponent", pytest.approx(share))


def test_a_pool_counts_its_named_members_as_often_as_it_meets_them():
    summary = summary_of(train(against(["self", "random", "beginner", "beginner"])))
    shares = {name: summary["results"][f"eval/share/{name}"] for name in ("random", "beginner", "pool")}
    assert summary["objective"] == "eval/share/pool"
    assert shares["pool"] == pytest.approx((shares["random"] + 2 * shares["beginner"]) / 3)


def test_a_run_of_an_earlier_release_is_ranked_against_its_baseline_too(command):
    for seed in range(2):
        folder = train(against("greedy"), overrides={"seed": seed}, out=f"runs/base/seed-{seed}")
    edit_summary(folder, "objective")
    assert "different opponents" not in command("report", "runs")[2]
    assert report_rows()[0]["measure"] == "share of wins against greedy"


def test_runs_against_different_opponents_are_ranked_against_a_common_one(command):
    for name in ("random", "optimal"):
        train(against(name), out=f"runs/{name}")
    assert "trained against different opponents" in command("report", "runs")[2]
    rows = {row["setting"]: row for row in report_rows()}
    assert rows["random"]["measure"] == "share of wins against heuristic"
    own = summary_of("runs/random")["results"]["eval/share/random"]
    assert float(rows["random"]["against own opponent"]) == pytest.approx(own)


def test_a_search_tunes_against_the_runs_opponent_and_a_stored_one_keeps_its_objective(warm_children, monkeypatch):
    monkeypatch.setattr("agents.studies.local_workers.cpu_count", lambda: 1)
    Path("base.json").write_text(json.dumps(against("random")))

    def score_and_results(trials):
        space = {"ppo.gae_lambda": {"low": 0, "high": 1}}
        trial = (
            sweep({"base": "base.json", "search": {"trials": trials, "space": space}}, out="s")
            / f"trial-{trials - 1:03d}"
        )
        return json.loads((trial / "trial.json").read_text()), summary_of(trial / "seed-0")["results"]

    record, results = score_and_results(1)
    assert record["scores"]["4"] == results["eval/share/random"] != results["eval/share/heuristic"]
    del record["objective"]  # As earlier releases wrote it.
    Path("s/trial-000/trial.json").write_text(json.dumps(record))
    record, results = score_and_results(2)
    assert record["scores"]["4"] == results["eval/share/heuristic"]


def test_the_long_evaluations_play_fewer_games_where_games_are_long_or_the_rival_is_slow():
    from agents.lookup.resolving import agent_for
    from agents.training.final_games import affordable_games, moves_in_a_game
    from general_env import make_game

    def games(env_id, rival="heuristic", **keywords):
        game = make_game(env_id, **keywords)
        return affordable_games(game, moves_in_a_game(game), agent_for(rival, game))

    assert [games("Yahtzee-v0", players=8), games("Conquest-v0"), games("Orders-v0")] == [10_000, 2000, 2000]
    assert games("Conquest-v0", "search") <= 20
    assert games("Conquest-v1", rules={"map": "generated-100-0"}) <= 1000


def test_names_reach_tensorboard_as_text():
    from markdown import markdown

    from agents.lookup.resolving import agent_for
    from agents.training.sample_game import sample_game
    from general_env import make_game

    names = ["![x](http://a.test/b)", "<img src=x>", "a|b", "**c**"]
    places = {name: {"at": [index, 0], "borders": names[index + 1 : index + 2]} for index, name in enumerate(names)}
    game = make_game("Conquest-v0", rules={"map": {"territories": places}, "max_turns": 4})
    page = markdown(sample_game(game, agent_for("random", game), None), extensions=["tables"])
    assert "&#42;&#42;c" in page
    assert not any(tag in page for tag in ("<img", "<strong", "<a "))
