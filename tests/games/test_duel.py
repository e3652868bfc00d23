"""The two-player solution. Both standard tables are solved once, into the tests' own cache."""

import functools
import itertools
import json
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from support import card

from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.solve import solve
from general_env import machine, make_game


@pytest.mark.parametrize(("env_id", "share"), [("General-v0", 0.494879), ("Wuerfelpoker-v0", 0.493584)])
def test_two_perfect_players_and_a_plain_solver_on_endgames(command, env_id, share):
    assert json.loads(command("solve", "--env", env_id, "--players", 2, "--json")[1])["value"] == pytest.approx(
        share, abs=1e-5
    )
    solution, env = solve(env_id, players=2), gymnasium.make(env_id, players=2, opponent="self")
    worth = plain_solver(make_game(env_id))
    for position in ENDGAMES:
        observation, info = env.reset(options={"position": position})
        values = solution.action_values(observation)
        assert np.array_equal(np.isfinite(values), info["action_mask"])
        for action in np.flatnonzero(info["action_mask"]):
            assert values[action] == pytest.approx(worth(observation, action), abs=1e-5)


ENDGAMES = [
    {"dice": [2, 3, 3, 5, 6], "scorecard": card("straight", ones=3), "opponents": [card("sixes", fives=10)]},
    {
        "dice": [4, 4, 4, 4, 6],
        "roll": 2,
        "scorecard": card("fours", "five_of_a_kind"),
        "opponents": [card("full_house", fours=16)],
    },
    {
        "dice": [1, 1, 6, 6, 6],
        "roll": 3,
        "locked": [0, 0, 1, 1, 1],
        "scorecard": card("sixes"),
        "opponents": [card(sixes=18)],
    },
]


def plain_solver(game):
    """Recursion over the rules as they are told, sharing only the scores with the real solver."""

    @functools.cache
    def throws(count):
        hands = Counter(tuple(sorted(dice)) for dice in itertools.product(range(1, 7), repeat=count))
        return [(dice, ways / 6**count) for dice, ways in hands.items()]

    @functools.cache
    def scores(dice, served):
        position = {"dice": np.array(dice), "roll": [1 if served else 2], "locked": np.ones(5, int)}
        return game.box_scores(position | {"scorecard": np.full(10, -1)}).tolist()

    def record(mine, theirs, lead, dice, served, box):
        lead += scores(dice, served)[box]
        return 1 - hold(theirs, mine - {box}, -lead, (), 0) if theirs else (np.sign(lead) + 1) / 2

    @functools.cache
    def hold(mine, theirs, lead, held, roll):
        served = roll == 0 or (game.any_full_throw and not held)
        hands = ((tuple(sorted(held + dice)), chance) for dice, chance in throws(5 - len(held)))
        return sum(chance * best(mine, theirs, lead, dice, roll + 1, served) for dice, chance in hands)

    @functools.cache
    def best(mine, theirs, lead, dice, roll, served):
        holds = {held for size in range(5) for held in itertools.combinations(dice, size)} if roll < 3 else ()
        values = [hold(mine, theirs, lead, held, roll) for held in holds]
        return max(values + [record(mine, theirs, lead, dice, served, box) for box in mine])

    def worth(observation, action):
        cards, dice = (observation["scorecard"], observation["opponents"][0]), tuple(observation["dice"].tolist())
        mine, theirs = (frozenset(np.flatnonzero(points < 0).tolist()) for points in cards)
        lead = int(cards[0].clip(0).sum() - cards[1].clip(0).sum())
        if action >= 32:
            return record(mine, theirs, lead, dice, game.served(observation), action - 32)
        held = tuple(face for die, face in enumerate(dice) if action >> die & 1)
        return hold(mine, theirs, lead, held, int(observation["roll"][0]))

    return worth


def test_optimal_duel_gambles_when_behind_and_takes_points_when_all_is_decided():
    env, duel, scorer = (
        gymnasium.make("General-v0", players=2),
        load_agent("optimal-duel"),
        load_agent("optimal", players=2),
    )

    def moves(**their_points):
        position = {"dice": [2, 2, 5, 5, 5], "scorecard": card("full_house", "five_of_a_kind")}
        observation, _ = env.reset(options={"position": position | {"opponents": [card("ones", **their_points)]}})
        return [
            env.unwrapped.game.action_name(observation, int(agent.predict(observation)[0])) for agent in (duel, scorer)
        ]

    assert moves(sixes=30, fives=20) == ["hold 5 5 5", "record full_house"]
    assert moves(five_of_a_kind=120, four_of_a_kind=45) == ["record full_house"] * 2
    assert len(pickle.dumps(duel._duel)) < 100_000


def test_share_lost_prices_what_the_score_maximiser_gives_away():
    perfect, scorer = (
        evaluate(name, players=2, opponent="optimal-duel", games=4000) for name in ("optimal-duel", "optimal")
    )
    assert perfect.share_lost == 0
    assert scorer.points_lost == 0 < perfect.points_lost
    assert 0.02 < scorer.share_lost < 0.03
    assert scorer.share_ci95[0] < 0.5 - scorer.share_lost < scorer.share_ci95[1]
    assert "% of a win a game" in scorer.mistakes[0]


def test_a_table_that_cannot_fit_is_refused_at_once(command, monkeypatch):
    monkeypatch.setattr(machine, "usable_memory", lambda: 10**9)
    rules = {"points": {"straight": 1000, "full_house": 1000}}
    with pytest.raises(ValueError, match=r"two-player table of these rules would need about 2\.\d GB"):
        solve(rules=rules, players=2)
    assert evaluate("random", rules=rules, players=2, games=2).share_lost is None
    assert "one or two players" in command("solve", "--players", 3)[2]
