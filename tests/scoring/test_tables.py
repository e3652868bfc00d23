"""The arena's larger tables, and its ratings' intervals and cycles."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import special

from agents.arena import arena
from agents.games.conquest.heuristic import HeuristicV1
from agents.scoring.standings import Pair, Standings
from agents.scoring.tournament import _tables
from general_env import Agent, make_game


def test_a_table_of_three_gives_shares_that_add_up_and_two_stay_as_they_were(command):
    words = "arena", "optimal", "greedy", "random", "--rules", "mini", "--games", 600, "--json"
    result = json.loads(command(*words, "--players", 3)[1])
    assert sum(result["shares"].values()) == pytest.approx(1)
    assert result["shares"]["optimal"] > 0.4 > 0.1 > result["shares"]["random"]
    assert list(json.loads(command(*words)[1])) == ["pairs", "ratings", "failed"]


@pytest.mark.parametrize("players", [3, 5])
def test_each_entrant_takes_each_seat_equally_often(players):
    class Counts(Agent):
        def act(self, observation, mask, rng):
            is_first_move = (observation["scorecard"] < 0).all(axis=1)
            seats.update((observation["opponents"] >= 0).sum(axis=(1, 2))[is_first_move].tolist())
            return 32 + mask[:, 32:].argmax(axis=1)

    seats, game = Counter(), make_game("general", rules="mini", players=players)
    arena([Counts(game), *["random"] * (players - 1)], games=120, players=players)
    assert seats == dict.fromkeys(range(players), 120 // players)


def test_an_illegal_move_loses_at_a_larger_table_and_the_others_play_on():
    standings = arena([lambda observation, mask: 31, "random", "greedy"], rules="mini", players=3, games=12)
    assert standings.shares == {"<lambda>": 0, "random": 0, "greedy": 1}


def test_an_entrant_that_crashes_takes_only_its_own_games_with_it():
    def named_alike(crashes):
        return lambda observation, mask: 1 // (not crashes) * int(mask.argmax())

    standings = arena([named_alike(False), named_alike(True), "random", "greedy"], rules="mini", players=4, games=24)
    assert (list(standings.failed), sorted(standings.shares)) == (["<lambda> (2)"], ["<lambda>", "greedy", "random"])
    assert {pair.games for pair in standings.pairs} == {3 * 24}


def test_too_few_entrants_take_turns_with_the_spare_seats_and_too_many_all_play_about_equally_often():
    assert _tables(["a", "b"], 3, 0) == [("a", "b", "a"), ("a", "b", "b")]
    tables = _tables([f"s{number}" for number in range(30)], 4, 0)
    assert set(Counter(name for table in tables for name in table).values()) <= {27, 28}  # One table came up twice.


@pytest.mark.parametrize("shared_luck", [False, True])
def test_the_ratings_intervals_hold_the_truth_at_least_19_times_in_20(shared_luck):
    rng, truth, held = np.random.default_rng(0), {"a": 0.5, "b": 0.0, "c": -0.5}, []
    for _ in range(200):
        luck = dict(zip(("ab", "ac", "bc"), rng.random((3, 400))[[0, 0, 0] if shared_luck else ...], strict=True))
        wins = {pair: (luck[pair] < special.expit(truth[pair[0]] - truth[pair[1]])).sum() for pair in luck}
        low, high = Standings([Pair(*pair, won, 0, 400 - won) for pair, won in wins.items()]).ratings_ci95["a"]
        held.append(low < 1500 + 0.5 * 400 / np.log(10) < high)
    assert np.mean(held) > 0.92
    assert high - low < 55


@pytest.mark.parametrize(("wins", "is_a_cycle"), [(70, True), (52, False)])
def test_a_cycle_is_named_only_beyond_the_intervals(wins, is_a_cycle):
    pairs = [
        Pair("paper", "rock", 70, 0, 30),
        Pair("scissors", "rock", 30, 0, 70),
        Pair("scissors", "paper", wins, 0, 100 - wins),
    ]
    cycles = Standings(pairs).cycles
    assert len(cycles) == is_a_cycle
    assert all(" ".join(cycle) in "rock scissors paper rock scissors" for cycle in cycles)


def test_an_illegal_move_gives_the_fallen_no_share_of_the_win():
    class Late(HeuristicV1):
        def act(self, observation, mask, rng):
            return np.where(observation["result"].any(axis=1), mask.argmin(axis=1), super().act(observation, mask, rng))

    shares = arena([Late, "heuristic", "random"], "Conquest-v1", rules={"map": "isles"}, players=3, games=24).shares
    assert shares["random"] < 0.4 and shares["Late"] == 0  # It would have half, if it shared where it had fallen.
