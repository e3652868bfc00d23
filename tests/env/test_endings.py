import numpy as np
import pytest
from support import random_legal

from agents.games.dice.small_cards import throw_chances
from agents.games.dice.solver import optimal_values
from general_env.games.dice.card import summaries_of
from general_env.games.dice.endings import endings_of, moments_of, values_at
from general_env.games.dice.hands import N_HANDS, N_HOLDS
from general_env.registry import make_game

CARDS = [
    ("General-v0", None),
    ("Wuerfelpoker-v0", {"rolls": 4}),
    ("Generala-v0", None),
    ("Yahtzee-v0", {"boxes": ["fives", "sixes", "full_house", "five_of_a_kind"], "upper_bonus": {"at": 30}}),
]


def positions(game, games=600):
    """Of all rounds and throws, a third of them with five equal dice."""
    rng = np.random.default_rng(0)
    state = game.training_starts(games, rng)
    for _ in range(game.rules.rolls - 1):
        holds = random_legal(game.mask(game.view(state, game.seat(state)))[:, :31], rng)
        game.step(state, np.where(rng.random(games) < 0.5, holds, -1), rng)
    state["dice"][::3] = state["dice"][::3, :1]
    return game.view(state, game.seat(state))


@pytest.mark.parametrize(("env_id", "rules"), CARDS)
def test_with_the_solvers_worth_a_turn_has_the_solvers_values(env_id, rules):
    if rules and "boxes" in rules:
        rules = rules | {"boxes": [box for box in make_game(env_id).rules.boxes if box.name in rules["boxes"]]}
    game = make_game(env_id, rules=rules)
    solved, view, moments = optimal_values(game), positions(game), moments_of(game)
    summaries = summaries_of(game.cards, view["scorecard"])
    endings = endings_of(game, summaries)
    worth = np.append(endings.gains + solved.between_turns[endings.summaries[endings.cards, 0]], 0)[np.newaxis]
    values = values_at(game, endings, worth, moments.after_actions(view, may_win=False))[0]
    assert np.where(game.mask(view), values, -np.inf) == pytest.approx(solved.action_values(view))
    at_start = values_at(game, endings, worth, np.full((len(summaries), 1), moments.start))[0, :, 0]
    assert at_start == pytest.approx(solved.between_turns[summaries[:, 0]])


@pytest.mark.parametrize("rules", [{"rolls": 1}, {"rolls": 3, "served": "any_full_throw"}])
def test_whatever_the_worth_a_hold_has_the_mean_value_of_the_hands_that_follow(rules):
    game = make_game("Generala-v0", rules=rules)
    endings, moments, rolls = endings_of(game, np.array([[game.summaries - 2]])), moments_of(game), rules["rolls"]
    worth = np.random.default_rng(0).random((1, len(endings.gains) + 1)) + np.eye(len(endings.gains) + 1)[-1]
    values = values_at(game, endings, worth, np.arange(moments.first_hand + 2 * rolls * N_HANDS)[np.newaxis])[0, 0]
    holds = values[moments.win + 1 : moments.first_hand].reshape(rolls, N_HOLDS)
    plain, served = values[moments.first_hand :].reshape(rolls, 2, N_HANDS).transpose(1, 0, 2)
    assert holds[:, 1:] == pytest.approx(plain @ throw_chances()[1:].T)
    assert holds[:, 0] == pytest.approx(served @ throw_chances()[0])
    assert [own.max() == worth[0, -1] for own in served] == [False] * (rolls - 1) + [True]
