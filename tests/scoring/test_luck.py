import json

import numpy as np
import pytest
from support import curve, tiny_config
from support.cards import TOO_LARGE
from support.lookaheads import random_lookahead

from agents.arena import arena
from agents.evaluate import evaluate
from agents.games.dice.baselines import Optimal
from agents.games.dice.duel import solved_duel
from agents.lookahead.agent import LookaheadAgent
from agents.players.batches import lineup, play_out
from agents.registry import load_agent
from agents.scoring.luck import Luck
from agents.train import train
from experiments.best_response import best_shares
from general_env.agent import RandomAgent
from general_env.registry import make_game


def width(interval):
    return interval[1] - interval[0]


def luck_of(lookahead, agent, games):
    game, rng = lookahead.game, np.random.default_rng(0)
    luck, state = Luck(lookahead, games), game.start(games, rng)
    choose = lineup(game, [agent] * game.players, rng)
    play_out(game, state, choose, rng, seen=lambda seat, rows, view, actions: luck.see(rows, view))
    return luck, state


@pytest.mark.parametrize("players", [2, 3])
def test_luck_has_a_mean_of_zero_however_wrong_the_values_and_the_play(players):
    rules = {"boxes": ["sixes", {"name": "five_of_a_kind", "scores": 50, "served_bonus": 30}], "extra_bonus": 40}
    game = make_game("Generala-v0", rules=rules | {"served": "any_full_throw"}, players=players)
    luck, _ = luck_of(random_lookahead(game), RandomAgent(game), 20_000)
    shares = luck.in_shares(range(players))
    assert shares.sum(axis=1) == pytest.approx(0, abs=1e-4)
    for values in (*shares.T, luck.in_points(1), luck.in_shares([players - 1, 0])[:, 0]):
        assert values.std() > 0.01
        assert abs(values.mean()) < 3 * values.std() / np.sqrt(len(values))


def test_good_play_less_its_luck_is_nearly_the_same_in_every_game():
    lookahead = load_agent("lookahead", "Yahtzee-v0")
    assert isinstance(lookahead, LookaheadAgent)
    luck, state = luck_of(lookahead, lookahead, 100)
    scores = lookahead.game.scores(state)[:, 0]
    assert scores.std() > 30
    assert scores - luck.in_points(0) == pytest.approx(254.59, abs=3)


def test_evaluate_and_the_arena_give_a_share_with_a_far_narrower_interval(command):
    (row,) = json.loads(
        command("evaluate", "lookahead", "--env", "generala", "--opponent", "optimal", "--games", 600, "--json")[1]
    )
    (pair,) = json.loads(command("arena", "lookahead", "optimal", "--env", "generala", "--games", 600, "--json")[1])[
        "pairs"
    ]
    for result in (row, pair):
        assert 0.505 < result["share_luck_free"] < 0.535
        assert width(result["share_luck_free_ci95"]) < width(pair["ci95"]) / 4
    assert (row["mean_luck_free"], row["mean_luck_free_ci95"]) == (None, None)
    assert "without luck" in command("arena", "greedy", "optimal", "--games", 20)[1]


def test_at_a_larger_table_each_pair_and_each_agent_has_one():
    standings = arena(["optimal", "heuristic", "random"], players=3, games=300)
    assert sum(tally.mean for tally in standings.luck_free.values()) == pytest.approx(1, abs=1e-4)
    close = next(pair for pair in standings.pairs if "random" not in (pair.a, pair.b))
    assert (close.a, close.share_luck_free) == ("optimal", pytest.approx(0.535, abs=0.02))
    assert width(close.share_luck_free_ci95) < width(close.ci95) / 3


def test_where_one_side_always_wins_the_plain_share_is_taken_for_the_better():
    close, lopsided = (evaluate("heuristic", "yahtzee", opponent=rival, games=400) for rival in ("optimal", "random"))
    assert (close.best_share, lopsided.best_share) == (close.share_luck_free, lopsided.share)


def test_equal_deterministic_agents_still_tie():
    result = evaluate("greedy", "Generala-v0", opponent="greedy", games=40)
    assert result.share_luck_free_ci95 == pytest.approx((0.5, 0.5), abs=1e-6)


def test_a_card_too_large_to_solve_gets_its_mean_without_luck(quick_lookaheads):
    load_agent("lookahead", rules=TOO_LARGE)
    result = evaluate("heuristic", rules=TOO_LARGE, games=200)
    assert result.best_estimate == result.mean_luck_free != result.mean
    assert result.mean_luck_free == pytest.approx(
        result.mean, abs=width(result.ci95) + width(result.mean_luck_free_ci95)
    )


def test_a_run_draws_it_beside_the_plain_share():
    evaluation = {"steps": 640, "games": 10, "final_games": 10}
    run = train(tiny_config(env={"players": 2, "opponent": "greedy", "rules": {}}, evaluation=evaluation))
    plain, luck_free = (curve(run, f"eval/{kind}/greedy") for kind in ("share", "share_luck_free"))
    assert [step for step, _ in luck_free] == [step for step, _ in plain] == [0, 640, 1280]
    assert luck_free != plain


def test_the_best_response_wins_more_than_perfect_play_and_less_than_a_game():
    game, duel = make_game("General-v0", rules="mini"), make_game("General-v0", rules="mini", players=2)
    first, second = best_shares(game, Optimal(game))
    assert first > solved_duel(duel).value > 1 - second
    (pair,) = arena(["optimal-duel", "optimal"], rules="mini", games=100_000).pairs
    assert pair.ci95[0] < (first + second) / 2 < pair.ci95[1] + 0.005
