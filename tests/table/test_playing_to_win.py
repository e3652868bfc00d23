"""The coach and the expert where no solver reaches."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.cards import TOO_LARGE
from support.lookaheads import train_quickly
from support.processes import wait_for

from agents.games.dice.waiting import Workshop
from agents.lookup.lookaheads import is_at_hand
from agents.table.adapters import stored_adapter
from general_env.errors import UserError
from general_env.registry import make_game

YAHTZEE = "Yahtzee-v0"
ALL_BUT_CHANCE = dict.fromkeys(set(make_game(YAHTZEE).boxes) - {"chance"}, 0)
LAST_TURN = {"dice": [4, 4, 4, 5, 5], "roll": 2, "cards": [ALL_BUT_CHANCE, ALL_BUT_CHANCE | {"chance": 25}]}


@pytest.fixture
def use_workshop(monkeypatch, quick_lookaheads):
    """Gives the table a workshop of lookaheads that does its work."""

    def use(*given):
        monkeypatch.setattr("agents.table.adapters.LOOKAHEADS", Workshop(*given))

    stored_adapter.cache_clear()
    yield use
    stored_adapter.cache_clear()


def test_in_the_last_turn_the_coach_and_the_expert_hold_the_fives(table):
    advice = table.ask("advice", {"env": YAHTZEE, "players": 2, "position": LAST_TURN})
    assert (advice["unit"], advice["estimated"], advice["no_duel"]) == ("chances", True, False)
    assert (advice["moves"][0]["move"]["faces"], advice["moves"][0]["value"]) == ([5, 5], pytest.approx(15 / 216))
    game = table.new_game("Ada", ["expert"], env=YAHTZEE)
    game = table.arrange(game, **LAST_TURN | {"seat": 1, "cards": LAST_TURN["cards"][::-1]})
    assert table.ask("games/1/advance", {"version": game["version"]})["log"][-1]["move"]["faces"] == [5, 5]


def test_advice_counts_the_extra_bonuses_of_any_number_of_rivals(table):
    def answer(extra_bonuses):
        own, theirs = (card | {"five_of_a_kind": 50} for card in LAST_TURN["cards"])
        position = LAST_TURN | {"cards": [own, theirs, theirs], "extra_bonuses": extra_bonuses}
        return table.post("advice", json={"env": YAHTZEE, "players": 3, "position": position}).json()

    # Three more fives now pay a bonus, and so win where they tied.
    assert answer([1, 1, 0])["moves"][0]["value"] == pytest.approx(15.5 / 216, abs=1e-4)
    assert answer([0, 2, 0])["decided"]
    assert "an extra bonus needs a box" in answer([12, 0, 0])["reason"]
    assert "for each card" in answer([1])["reason"]


def test_the_chart_and_the_review_give_each_of_three_seats_its_chances(table):
    game = table.finish(table.new_game("Ada", ["expert"], ["club"], env="Generala-v0"))
    review = table.ask("games/1/review")
    chart, (own, expert, _) = review["chart"], review["seats"]
    assert (chart["unit"], chart["estimated"], chart["solving"]) == ("chances", True, False)
    assert [sum(step) for step in zip(*chart["series"], strict=True)] == pytest.approx(
        [1] * len(chart["series"][0]), abs=1e-4
    )
    assert [seat["result"] for seat in review["seats"]] == pytest.approx(
        [int(seat in game["winners"]) for seat in range(3)], abs=1e-4
    )
    assert own["skill"] < -0.2 < 0.05 < expert["opponent"]
    assert (expert["mistakes"], expert["skill"]) == ([], pytest.approx(0, abs=1e-3))
    assert table.ask("players/1/mistake")["left"] > 3


def test_other_rules_are_coached_in_points_until_they_are_learned(table, use_workshop, warm_children):
    may_train = threading.Event()
    use_workshop(train_quickly, is_at_hand, lambda game: may_train.wait(200))
    game = table.new_game(["expert"], "Ada", "Bo", boxes=["fours", "fives"])
    game = table.move(table.ask("games/1/advance", {"version": 0, "skip": True}), throw=True)
    hint = table.hint(game)
    assert (hint["unit"], hint["solving"], hint["estimated"], hint["learned"]) == ("points", True, False, 0)
    may_train.set()
    wait_for(lambda: not table.ask("games/1/chart")["solving"], pause=0.1)
    assert (table.hint(game)["unit"], table.hint(game)["estimated"]) == ("chances", True)
    table.finish(game)
    assert table.ask("scoreboard")["rows"] == []  # The expert had a stand-in.


def test_a_card_that_is_too_large_to_solve_gets_a_coach_and_an_expert(table, use_workshop):
    may_train = threading.Event()
    use_workshop(train_quickly, is_at_hand, lambda game: not may_train.wait(200))
    card = TOO_LARGE | {"rolls": 2}  # No other test has left a lookahead for this one in the cache.
    game = table.move(table.new_game("Ada", **card), throw=True)
    assert (game["coached"], table.ask("games/1/chart")["series"]) == (True, [])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(table.hint, game)
        assert table.hint(table.move(table.new_game("Bo", boxes=["twos"]), throw=True))["moves"]  # Others go on.
        may_train.set()
        hint = waiting.result()
    assert (hint["unit"], hint["estimated"], hint["solving"]) == ("points", True, False)
    table.finish(game)
    assert table.ask("games/1/review")["seats"][0]["mistakes"]
    assert set(table.ask("strengths", {"env": "general", "rules": card})) == {"beginner", "club", "expert"}


def test_if_learning_fails_a_game_on_such_a_card_still_ends(table, use_workshop):
    def fail(game, watch):
        raise UserError("there is no room")

    use_workshop(fail, lambda game: False, lambda game: False)
    game = table.move(table.new_game("Ada", ["expert"], **TOO_LARGE), throw=True)
    assert table.post("games/1/hint", json={"version": game["version"]}).json()["code"] == "unsolved"
    assert table.finish(game)["winners"]
