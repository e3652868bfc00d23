"""The solver, the model and the baselines, on cards other than General's."""

import functools
import json
from collections import Counter

import gymnasium
import numpy as np
import pytest
from support import random_legal
from support.cards import TOO_LARGE, plain_odds, scorecard

from agents.evaluate import evaluate
from agents.games.dice import solver
from agents.registry import load_agent
from agents.solve import solve, tabular_model
from general_env import make_game

# A small card with every rule that looks back.
LOOKS_BACK = {
    "rolls": 2,
    "boxes": ["sixes", {"name": "large_straight", "scores": 40}, {"name": "five_of_a_kind", "scores": 50}],
    "upper_bonus": {"at": 12},
    "served": "any_full_throw",
    "served_points": {"large_straight": 60},
}


@pytest.mark.parametrize(
    ("env_id", "rules", "published"),
    [
        ("Yahtzee-v0", None, "254.5877287345"),
        ("Yahtzee-v0", {"joker": "free"}, "254.5896094820"),
        ("Yahtzee-v0", {"joker": "none"}, "253.9702412"),
        ("Yahtzee-v0", "kniffel", "245.8707745141"),
        ("Yatzy-v0", None, "248.4399893779"),
        ("General-v0", "yacht", "191.7743691883"),
    ],
)
def test_the_published_optima(env_id, rules, published):
    # docs/results.md names their sources.
    assert f"{solve(env_id, rules=rules).value:.{len(published) - 4}f}" == published


def test_generala_by_a_plain_solver_that_shares_nothing_with_ours():
    hands, chances, within = plain_odds()

    @functools.cache
    def points(box, served, has_generala):
        def of(dice):
            counts, bonus = sorted(Counter(dice).values()), 5 * served
            straight = dice in [(1, 2, 3, 4, 5), (2, 3, 4, 5, 6), (1, 3, 4, 5, 6)]
            patterns = [straight * (20 + bonus), (counts == [2, 3]) * (30 + bonus), (counts[-1] >= 4) * (40 + bonus)]
            fives = [50 * (counts == [5]), 100 * (counts == [5]) * has_generala]
            return [*(face * dice.count(face) for face in range(1, 7)), *patterns, *fives][box]

        return np.array([of(dice) for dice in hands])

    @functools.cache
    def to_come(open_boxes, has_generala):
        def recorded(box, served):
            scored, rest = points(box, served, has_generala), open_boxes - {box}
            later = to_come(rest, has_generala)
            return scored + (np.where(scored, to_come(rest, True), later) if box == 9 else later)

        if not open_boxes:
            return 0.0
        plain, served = (np.max([recorded(box, served) for box in open_boxes], axis=0) for served in (False, True))
        second = np.maximum(plain, (within * (chances @ plain)).max(axis=1))
        return chances[0] @ np.maximum(served, (within * (chances @ second)).max(axis=1))

    assert solve("Generala-v0").value == pytest.approx(to_come(frozenset(range(11)), False), abs=1e-9)
    assert solve("Generala-v0").value == pytest.approx(162.4694684, abs=1e-7)


def test_a_second_start_reads_the_cache(monkeypatch):
    first = solve("Yahtzee-v0").value
    solver._solved.cache_clear()
    monkeypatch.delattr(solver, "solve_between_turns")
    assert solve("Yahtzee-v0").value == first


@pytest.mark.parametrize(("env_id", "rules"), [("General-v0", "mini"), ("Yahtzee-v0", LOOKS_BACK)])
def test_value_iteration_on_the_model_gives_the_solvers_values(env_id, rules):
    model, solution = tabular_model(env_id, rules=rules), solve(env_id, rules=rules)
    assert np.allclose(model.transitions.sum(axis=1), model.mask.ravel())
    values = np.zeros(len(model.start))
    for _ in range(10):
        actions = np.where(model.mask, model.rewards + (model.transitions @ values).reshape(model.mask.shape), -np.inf)
        values = actions.max(axis=1)
    assert model.start @ values == pytest.approx(solution.value, abs=1e-9)
    assert np.allclose(solution.action_values(model.observations), actions, atol=1e-9)
    assert (model.index(model.observations) == np.arange(len(values))).all()


def test_the_model_agrees_with_the_env_step_by_step():
    model = tabular_model("Yahtzee-v0", rules=LOOKS_BACK)
    envs, rng = gymnasium.make_vec("Yahtzee-v0", 3000, rules=LOOKS_BACK), np.random.default_rng(0)
    observation, info = envs.reset(seed=0)
    for _ in range(len(LOOKS_BACK["boxes"])):
        before, actions = model.index(observation), random_legal(info["action_mask"], rng)
        assert (model.mask[before] == info["action_mask"]).all()
        observation, rewards, _, _, info = envs.step(actions)
        assert (model.rewards[before, actions] == rewards).all()
        assert (model.transitions[before * model.mask.shape[1] + actions, model.index(observation)] > 0).all()


def test_the_model_of_a_large_card_is_refused():
    with pytest.raises(ValueError, match=r"too many positions.*mini"):
        tabular_model("Yahtzee-v0")


def test_optimal_play_in_the_env_reaches_the_solvers_mean_and_earns_the_bonus_as_published():
    result = evaluate("optimal", "Yahtzee-v0", rules={"joker": "free"}, games=6000)
    assert result.ci95[0] < result.optimum < result.ci95[1]
    assert result.boxes["upper_bonus"].rate == pytest.approx(0.6812, abs=0.015)


def test_the_cost_of_decisions_estimates_the_exact_mean():
    agent = load_agent("heuristic", "Yahtzee-v0", rules=LOOKS_BACK)
    exact = evaluate(agent, games=10).points_lost
    low, high = evaluate(
        lambda observation, mask: agent.predict(observation)[0],
        rules=agent.game.rules.model_dump(),
        env_id="Yahtzee-v0",
        games=600,
    ).points_lost_ci95
    assert 0 < low < exact < high < 1.5 * exact


@pytest.mark.parametrize(("env_id", "least"), [("Yahtzee-v0", 240), ("Yatzy-v0", 226)])
def test_the_heuristic_plays_for_the_upper_bonus(env_id, least):
    heuristic, greedy = (evaluate(name, env_id, games=500) for name in ("heuristic", "greedy"))
    assert heuristic.optimum - heuristic.points_lost > least
    assert heuristic.boxes["upper_bonus"].rate > greedy.boxes["upper_bonus"].rate + 0.25


@pytest.mark.parametrize("name", ["greedy", "heuristic", "optimal"])
def test_the_baselines_take_a_served_generala(name):
    game = make_game("Generala-v0", players=2)
    card = scorecard(game, ones=2, four_of_a_kind=40, five_of_a_kind=0)
    position = game.starting_view(
        {"dice": [1] * 5, "scorecard": card, "opponents": [card]}, 1, np.random.default_rng(0)
    )
    assert load_agent(name, game.id, players=2).predict(position)[0] >= 32


@pytest.mark.parametrize(("env_id", "reason"), [("yahtzee", "too large"), ("generala", "served five of a kind")])
def test_a_duel_outside_the_solver_says_so_and_counts_in_points(command, env_id, reason):
    status, out, err = command("evaluate", "greedy", "--env", env_id, "--players", 2, "--games", 50, "--json")
    assert (status, json.loads(out)[0]["share_lost"]) == (0, None)
    assert json.loads(out)[0]["points_lost"] > 5
    assert reason in err
    with pytest.raises(ValueError, match=reason):
        solve(env_id, players=2)


def test_a_card_that_is_too_large_says_so_and_is_still_played():
    with pytest.raises(ValueError, match="too large to solve"):
        solve(rules=TOO_LARGE)
    result = evaluate("heuristic", rules=TOO_LARGE, games=20)
    assert (result.mean > 300, result.points_lost) == (True, None)


def test_a_bundled_card_brings_the_id_with_its_boxes(command):
    assert "Yahtzee-v0 for 1 player (rules kniffel)" in command("solve", "--rules", "kniffel")[1]
