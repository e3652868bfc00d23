"""The two-player solution, on cards that are small enough for a plain recursion to check it."""

import functools
import itertools
import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support.cards import scorecard

from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.solve import solve
from general_env import machine, make_game


def with_boxes(*names, env_id="General-v0"):
    """Rules that keep these boxes of the game's own card."""
    return {"boxes": [box.model_dump() for box in make_game(env_id).rules.boxes if box.name in names]}


@pytest.mark.parametrize(("env_id", "rolls"), [("General-v0", 2), ("Wuerfelpoker-v0", 3)])
def test_a_whole_duel_is_worth_what_a_plain_solver_says(command, env_id, rolls):
    rules = with_boxes("twos", "straight", env_id=env_id) | {"rolls": rolls}
    Path("rules.yaml").write_text(json.dumps(rules))
    value = json.loads(command("solve", "--env", env_id, "--rules", "rules.yaml", "--players", 2, "--json")[1])["value"]
    hold, _ = plain_solver(make_game(env_id, rules=rules))
    assert value == pytest.approx(hold(frozenset({0, 1}), frozenset({0, 1}), 0, (), 0), abs=1e-6)
    assert value < 0.499  # The second player knows what there is to beat.


@pytest.mark.parametrize("env_id", ["General-v0", "Wuerfelpoker-v0"])
def test_each_move_of_an_endgame_is_worth_what_a_plain_solver_says(env_id):
    rules = with_boxes("sixes", "full_house", "five_of_a_kind", env_id=env_id)
    solution = solve(env_id, rules=rules, players=2)
    game, env = solution.game, gymnasium.make(env_id, rules=rules, players=2, opponent="self")
    _, worth = plain_solver(make_game(env_id, rules=rules))
    for throw, mine, theirs in (
        ({"dice": [2, 3, 3, 5, 6]}, {"sixes": 12, "five_of_a_kind": 0}, {"full_house": 30, "five_of_a_kind": 0}),
        ({"dice": [4, 4, 6, 6, 6]}, {"sixes": 6, "five_of_a_kind": 0}, {"sixes": 6, "five_of_a_kind": 0}),
        ({"dice": [4, 4, 4, 4, 6], "roll": 2}, {"full_house": 0}, {"sixes": 18, "five_of_a_kind": 0}),
        (
            {"dice": [1, 1, 6, 6, 6], "roll": 3, "locked": [0, 0, 1, 1, 1]},
            {"full_house": 0, "five_of_a_kind": 0},
            {"sixes": 18, "full_house": 0, "five_of_a_kind": 0},
        ),
    ):
        cards = {"scorecard": scorecard(game, **mine), "opponents": [scorecard(game, **theirs)]}
        observation, info = env.reset(options={"position": throw | cards})
        values = solution.action_values(observation)
        assert np.array_equal(np.isfinite(values), info["action_mask"])
        for action in np.flatnonzero(info["action_mask"]):
            assert values[action] == pytest.approx(worth(observation, action), abs=1e-5)


def plain_solver(game):
    """Recursion over the rules as they are told, sharing only the scores with the real solver."""

    @functools.cache
    def hands_after(held):
        throws = list(itertools.product(range(1, 7), repeat=5 - len(held)))
        hands = Counter(tuple(sorted(held + dice)) for dice in throws)
        return [(dice, ways / len(throws)) for dice, ways in hands.items()]

    @functools.cache
    def holds(dice):
        return {held for size in range(5) for held in itertools.combinations(dice, size)}

    @functools.cache
    def scores(dice, served):
        position = {"dice": np.array(dice), "roll": [1 if served else 2], "locked": np.ones(5, int)}
        return game.box_scores(position | {"scorecard": np.full(len(game.boxes), -1)}).tolist()

    def record(mine, theirs, lead, dice, served, box):
        lead += scores(dice, served)[box]
        return 1 - hold(theirs, mine - {box}, -lead, (), 0) if theirs else (lead > 0) + (lead == 0) / 2

    @functools.cache
    def hold(mine, theirs, lead, held, roll):
        served = roll == 0 or (game.any_full_throw and not held)
        return sum(chance * best(mine, theirs, lead, dice, roll + 1, served) for dice, chance in hands_after(held))

    @functools.cache
    def best(mine, theirs, lead, dice, roll, served):
        values = [hold(mine, theirs, lead, held, roll) for held in holds(dice)] if roll < game.rules.rolls else []
        return max(values + [record(mine, theirs, lead, dice, served, box) for box in mine])

    def worth(observation, action):
        cards, dice = (observation["scorecard"], observation["opponents"][0]), tuple(observation["dice"].tolist())
        mine, theirs = (frozenset(np.flatnonzero(points < 0).tolist()) for points in cards)
        lead = int(cards[0].clip(0).sum() - cards[1].clip(0).sum())
        if action >= 32:
            return record(mine, theirs, lead, dice, game.served(observation), action - 32)
        held = tuple(face for die, face in enumerate(dice) if action >> die & 1)
        return hold(mine, theirs, lead, held, int(observation["roll"][0]))

    return hold, worth


def test_optimal_duel_gambles_when_behind_and_takes_points_when_all_is_decided():
    rules = with_boxes("ones", "full_house", "four_of_a_kind", "five_of_a_kind")
    env = gymnasium.make("General-v0", rules=rules, players=2)
    duel, scorer = (load_agent(name, rules=rules, players=2) for name in ("optimal-duel", "optimal"))
    game = env.unwrapped.game

    def moves(**their_points):
        mine, theirs = scorecard(game, ones=0, four_of_a_kind=0), scorecard(game, full_house=35, **their_points)
        position = {"dice": [2, 2, 5, 5, 5], "scorecard": mine, "opponents": [theirs]}
        observation, _ = env.reset(options={"position": position})
        return [game.action_name(observation, int(agent.predict(observation)[0])) for agent in (duel, scorer)]

    assert moves(five_of_a_kind=0, four_of_a_kind=0) == ["hold 5 5 5", "record full_house"]
    assert moves(five_of_a_kind=120, four_of_a_kind=45) == ["record full_house"] * 2
    assert duel._duel._table.chances.tobytes() not in pickle.dumps(duel._duel)


def test_share_lost_prices_what_the_score_maximiser_gives_away():
    rules = with_boxes("sixes", "full_house", "four_of_a_kind")
    perfect, scorer = (
        evaluate(name, rules=rules, players=2, opponent="optimal-duel", games=30_000)
        for name in ("optimal-duel", "optimal")
    )
    assert perfect.share_lost == 0
    assert scorer.points_lost == 0 < perfect.points_lost
    assert scorer.share_ci95[0] < 0.5 - scorer.share_lost < scorer.share_ci95[1] < 0.5
    assert "% of a win a game" in scorer.mistakes[0]


def test_a_table_that_cannot_fit_is_refused_at_once(command, monkeypatch):
    monkeypatch.setattr(machine, "usable_memory", lambda: 10**9)
    rules = {"points": {"straight": 1000, "full_house": 1000}}
    with pytest.raises(ValueError, match=r"two-player table of these rules would need about 2\.\d GB"):
        solve(rules=rules, players=2)
    assert evaluate("random", rules=rules, players=2, games=2).share_lost is None
    assert "one or two players" in command("solve", "--players", 3)[2]
