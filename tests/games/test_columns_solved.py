"""The solver, the baselines, the lookahead and the scores, on cards with columns."""

import functools

import numpy as np
import pytest
from support import random_legal
from support.cards import plain_odds
from support.lookaheads import TINY

from agents.evaluate import evaluate
from agents.games.dice.positions_index import count_positions
from agents.games.dice.solver import optimal_values
from agents.registry import load_agent
from agents.solve import solve
from agents.train import train
from general_env import make_game
from general_env.games.dice.card import summaries_of
from general_env.games.dice.endings import endings_of, moments_of, values_at

FIVE = {"name": "five_of_a_kind", "scores": 50}
SMALL = {"rolls": 2, "boxes": ["sixes", FIVE, {"name": "large_straight", "plus": 20}], "joker": "free"}
PLAIN = SMALL | {"upper_bonus": {"points": 0}, "extra_bonus": 0}
WITH_BONUSES = SMALL | {"upper_bonus": {"at": 12}}
CARDS = [
    PLAIN | {"columns": [1, 2, 1]},
    PLAIN | {"columns": [{"order": "down"}, {"order": "up", "multiplier": 2}]},
    WITH_BONUSES | {"columns": [3, {"order": "down"}]},
]


def by_brute_force(rules):
    """Written from the rules, over whole scorecards. It knows nothing of equal columns or of summaries."""
    hands, chances, within = plain_odds()

    def recorded(card, column, box, dice):
        five = len(set(dice)) == 1
        joker = five and all(own[1] is not None and (dice[0] != 6 or own[0] is not None) for own in card)
        straight = joker or dice in ((1, 2, 3, 4, 5), (2, 3, 4, 5, 6))
        points = [6 * dice.count(6), 50 * five, (20 + sum(dice)) * straight][box]
        bonus = rules.upper_bonus.points * (box == 0 and points >= 12)
        bonus += rules.extra_bonus * (five and all(own[1] for own in card))
        after = [list(own) for own in card]
        after[column][box] = box == 1 and points > 0
        return rules.columns[column].multiplier * (points + bonus) + to_come(tuple(map(tuple, after)))

    @functools.cache
    def to_come(card):
        cells = []
        for column, (own, kind) in enumerate(zip(card, rules.columns, strict=True)):
            unfilled = [box for box, entry in enumerate(own) if entry is None]
            cells += [(column, box) for box in {"any": unfilled, "down": unfilled[:1], "up": unfilled[-1:]}[kind.order]]
        if not cells:
            return 0.0
        alike = functools.cache(lambda dice: max(recorded(card, *cell, dice) for cell in cells))
        best = np.array([alike(dice if len(set(dice)) in (1, 5) else with_as_many_sixes(dice)) for dice in hands])
        return chances[0] @ (within * (chances @ best)).max(axis=1)

    return to_come(((None,) * 3,) * len(rules.columns))


def with_as_many_sixes(dice):
    """A hand that makes no pattern."""
    return (1, 1, 2, 2, 3)[dice.count(6) :] + (6,) * dice.count(6)


@pytest.mark.parametrize("rules", CARDS)
def test_the_solver_agrees_with_brute_force_and_with_the_lookaheads_turn(rules):
    game = make_game("Yahtzee-v0", rules=rules)
    solved = optimal_values(game)
    assert solved.value == pytest.approx(by_brute_force(game.rules), abs=1e-9)
    view = game.view(game.training_starts(300, np.random.default_rng(0)), np.zeros(300, int))
    view["dice"][::3] = view["dice"][::3, :1]
    endings, mask = endings_of(game, summaries_of(game.cards, view["scorecard"])), game.mask(view)
    worth = np.append(endings.gains + solved.to_come(endings.summaries)[endings.cards], 0)[np.newaxis]
    by_endings = values_at(game, endings, worth, moments_of(game).after_actions(view, may_win=False))[0]
    assert by_endings[mask] == pytest.approx(solved.action_values(view)[mask])


def test_equal_and_ordered_columns_have_few_positions():
    forced = make_game("Yatzy-v0", rules={"columns": [{"order": "down"}]})
    assert (count_positions(make_game("Escalero-v0")), count_positions(forced)) == (4**10, 16 * 64)


def test_escaleros_best_plain_sum():
    """experiments/escalero_again.py finds the same by another method."""
    assert solve("Escalero-v0").value == pytest.approx(490.350572, abs=1e-6)


@pytest.mark.parametrize("rules", ["escalero", "triple_yahtzee", "yams"])
def test_the_baselines_stand_in_their_order(rules):
    names = ("beginner", "greedy", "heuristic", "columnwise")
    means = [evaluate(name, rules=rules, games=40).best_estimate for name in names]
    assert means[0] < means[1] < min(means[2:])


def test_the_yardstick_is_perfect_on_one_column_without_jokers():
    assert evaluate("columnwise", "Yahtzee-v0", rules="mini", games=50).points_lost == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("name", ["heuristic", "lookahead"])
@pytest.mark.parametrize(("theirs", "column"), [(40, 2), (160, 1)])
def test_a_grande_goes_where_it_wins_the_most(name, theirs, column):
    """Only two boxes are left. In the third column it is either enough to win, or not."""
    game = make_game("Escalero-v0")
    own, other = np.zeros((2, 30), int)
    own[[19, 29]], other[[0, 18, 28]] = -1, (-1, 40, 40)
    other[[25, 26, 27, 29]] = np.array([30, 20, 30, 50]) * (theirs > 40)
    position = {"dice": [6] * 5, "roll": 3, "locked": [1, 0, 0, 0, 0], "scorecard": own, "opponents": [other]}
    view = game.starting_view(position, 1, np.random.default_rng(0))
    assert load_agent(name, game.id).predict(view)[0] == [game.record_action("five_of_a_kind", column)]


@pytest.mark.parametrize("players", [2, 3])
def test_at_the_end_the_lookaheads_shares_are_those_of_the_rewards(players):
    game, rng = (
        make_game("Escalero-v0", rules={"boxes": ["ones"], "rolls": 1}, players=players),
        np.random.default_rng(0),
    )
    changes = {"env.id": game.id, "env.rules.boxes": ["ones"], "env.rules.rolls": 1, "env.players": players}
    agent = load_agent(train("lookahead", overrides=TINY | changes | {"evaluation.final_games": 6}, out="run"))
    state = game.start(200, rng)
    for _ in range(3 * players):
        view = game.view(state, game.seat(state))
        game.step(state, actions := random_legal(game.mask(view), rng), rng)
    shares = np.roll(agent.chances(view)[np.arange(200), actions], -1, axis=1)
    assert shares == pytest.approx((1 + (players - 1) * game.returns(state)) / players, abs=1e-4)


def test_the_game_points_share_is_of_those_that_either_side_wins():
    result = evaluate("lookahead", "Escalero-v0", opponent="greedy", games=60)
    assert result.stakes and 0 < result.winnings < 2 * result.game_points_share - 1  # Few games pay all nine.
    assert result.game_points_share_luck_free == pytest.approx(result.game_points_share, abs=0.1)
    assert evaluate("heuristic", "Escalero-v0", games=20).as_json()["game_points_share"] == 0.5
    assert evaluate("heuristic", "TripleYahtzee-v0", games=2).as_json()["game_points_share"] is None


@pytest.mark.parametrize(("config", "env_id"), [("dqn", "TripleYahtzee-v0"), ("selfplay", "Escalero-v0")])
def test_the_bundled_recipes_train_on_columns(config, env_id):
    small = {"total_steps": 64, "env.num_envs": 4, "evaluation.games": 2, "evaluation.final_games": 2}
    agent = load_agent(train(config, overrides=small | {"env.id": env_id, "network.width": 8}, out="run"))
    assert evaluate(agent, env_id, games=2).mean > 0
