import json
import re
from pathlib import Path

import numpy as np
import pytest
from support import DICE_GAMES, python

from agents.evaluate import evaluate
from agents.lookup.resolving import agent_for
from agents.scoring.intervals import Tally, share_interval
from general_env import Agent


class Unswept(Agent):
    """The greedy baseline, without its promise."""

    def __init__(self, game):
        super().__init__(game)
        self.act = agent_for("greedy", game).act

    def act(self, observation, mask, rng): ...


@pytest.mark.parametrize("env_id", DICE_GAMES)
def test_the_sweep_the_sample_and_the_summed_costs_agree(env_id):
    rules = {"boxes": ["ones", "sixes", {"name": "straight", "scores": 20, "served_bonus": 5}]}
    swept, unswept = (evaluate(agent, env_id, rules=rules) for agent in ("greedy", Unswept))
    assert abs(swept.mean - swept.exact) < swept.ci95[1] - swept.ci95[0]
    assert swept.points_lost == pytest.approx(swept.optimum - swept.exact)
    assert unswept.exact is None
    assert unswept.points_lost == pytest.approx(swept.points_lost, abs=0.2)
    assert sum(box.mean for box in swept.boxes.values()) == pytest.approx(swept.mean)


def test_optimal_loses_nothing():
    result = evaluate("optimal", "Wuerfelpoker-v0", games=500)
    assert result.exact == pytest.approx(149.356335, abs=1e-6)
    assert (result.points_lost, result.mistakes) == (0, ())


def test_mistakes_are_told_in_words_with_the_costliest_first():
    mistakes = evaluate(Unswept, games=2000).mistakes
    pattern = (
        r"with (\d ){5}on throw \d it (holds|records) .+; best is to (hold|record) .+; this costs (.+) points a game"
    )
    costs = [float(re.fullmatch(pattern, mistake)[4]) for mistake in mistakes]
    assert len(costs) == 5
    assert costs == sorted(costs, reverse=True)


def test_intervals_match_scipy():
    from scipy import stats

    scores = [3, 3, 7, 10, 10, 10]
    tally, pairs = Tally.of(scores[:2]) + Tally.of(scores[2:]), np.reshape(scores, (3, 2))
    assert tally.mean_interval() == pytest.approx(tuple(stats.ttest_1samp(scores, 0).confidence_interval()))
    by_pair = stats.ttest_1samp(pairs.mean(axis=1), 0).confidence_interval()
    assert Tally.of(pairs).mean_interval() == pytest.approx(tuple(by_pair))
    for wins in (0, 7, 20):
        wilson = pytest.approx(tuple(stats.binomtest(wins, 20).proportion_ci(method="wilson")))
        assert share_interval(wins / 20, 20) == wilson
        assert Tally.of(np.arange(20) < wins).share_interval() == wilson


def test_a_seed_repeats_an_evaluation():
    for agent in ("random", lambda observation, mask: np.random.choice(np.flatnonzero(mask))):
        first, again, other = (evaluate(agent, games=50, seed=seed).mean for seed in (1, 1, 2))
        assert first == again != other


def test_a_run_brings_its_rules_as_an_opponent_too_and_they_are_named(command, trained_run):
    out = command("evaluate", "random", "--opponent", trained_run, "--players", 3, "--games", 3)[1]
    assert out.startswith("General-v0 for 3 players (rolls 2)")


def test_json_is_one_document_whatever_an_agent_prints():
    Path("loud.py").write_text(
        "import atexit, os\nprint('hello')\natexit.register(print, 'bye')\n"
        "def agent(observation, mask):\n    os.write(1, b'!')\n    return mask.argmax()\n"
    )
    (result,) = json.loads(python("-m", "agents.evaluate", "loud.py", "--games", "1", "--json").stdout)
    assert list(result) == [
        "agent",
        "games",
        "mean",
        "ci95",
        "exact",
        "points_lost",
        "optimum",
        "share",
        "share_lost",
        "points_lost_ci95",
        "fair_share",
        "stakes",
        "exploitability",
        "exploitability_cause",
        "share_luck_free",
        "share_luck_free_ci95",
        "mean_luck_free",
        "mean_luck_free_ci95",
        "winnings",
        "winnings_ci95",
        "game_points_share",
        "game_points_share_ci95",
        "game_points_share_luck_free",
        "game_points_share_luck_free_ci95",
        *("illegal", "forfeits", "env", "rules", "players", "opponent", "seed"),
    ]
    assert (result["agent"], result["games"], result["ci95"], result["exact"], result["share"]) == (
        "loud.py",
        1,
        None,
        None,
        None,
    )


def test_the_table_shows_scores_boxes_and_mistakes(command):
    status, out, _ = command("evaluate", "greedy", "random", "--games", "1k")
    assert status == 0
    assert all(part in out for part in ("152.58", "95.30%", "full_house", "The costliest mistakes of greedy"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["optimall"], "Did you mean 'optimal'"),
        (["runs/none"], "there is no such folder"),
        (["missing.py"], "there is no file missing.py"),
        (["greedy", "--env", "Generl"], "Did you mean 'General-v0'"),
        (["greedy", "--games", "0"], "games must be a whole number of at least 1"),
        (["greedy", "--seed", "-1"], "seed must be a whole number of at least 0"),
        (["greedy", "--env", ""], "an argument is empty"),
        (["greedy", "--game", "5"], "Did you mean '--games'"),
        (["greedy", "--rules", "none.yaml"], "no rules file none.yaml"),
        (["greedy", "--players", "1", "--opponent", "random"], "needs a seat"),
    ],
)
def test_mistakes_end_with_status_2_and_the_cause(command, words, message):
    status, out, error = command("evaluate", *words)
    assert (status, out) == (2, "")
    assert message in error


def test_the_map_flag_goes_over_a_rules_file(command):
    Path("rules.yaml").write_text("{map: world, max_turns: 2}")
    out = command("evaluate", "random", "--env", "conquest", "--rules", "rules.yaml", "--map", "Isles", "--games", 2)[1]
    assert "(map isles, max_turns 2)" in out


def test_output_is_plain_in_a_pipe_without_utf_8():
    Path("rüles.yaml").write_text("rolls: 1")
    words = "-m", "agents.evaluate", "greedy", "--env", "würfelpoker", "--games", "10", "--rules"
    result = python(*words, "rüles.yaml", PYTHONIOENCODING="ascii", NO_COLOR="1", FORCE_COLOR="1")
    assert result.returncode == 0
    assert result.stdout.isascii()
    assert not set(result.stdout) & set("\x1b?")
    assert "no rules file n?ne" in python(*words, "nöne", PYTHONIOENCODING="ascii").stderr
