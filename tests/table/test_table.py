"""Games at the table, through its API."""

import shutil
import threading
from unittest.mock import ANY

import pytest
from support.processes import wait_for
from support.table import open_table

from general_env import BOXES

WUERFELPOKER = "Wuerfelpoker-v0"


def test_dice_stay_hidden_until_thrown_and_held_ones_keep_their_places(table):
    game = table.new_game("Ada")
    assert (game["position"]["dice"], game["position"]["offers"]) == (None, {})
    assert table.ask("games/1/export")["moves"] == []
    game = table.arrange(game, dice=[6, 3, 1, 3, 5])
    assert game["position"]["offers"] == dict.fromkeys(BOXES, 0) | {"ones": 1, "threes": 6, "fives": 5, "sixes": 6}
    after = table.move(game, hold=[3, 0])["position"]
    assert (after["dice"][0], after["dice"][3], after["roll"]) == (6, 3, 2)
    assert after["locked"] == [True, False, False, True, False]


def test_eight_seats_play_in_order_with_standings_a_winner_and_a_rematch(table):
    agents = [[key] for key in ("beginner", "club", "expert", "random", "ppo", "selfplay")]
    game = table.finish(table.new_game("Ada", *agents, "Bo", env=WUERFELPOKER))
    assert game["scores"] == game["position"]["standings"] == [sum(card.values()) for card in game["position"]["cards"]]
    assert game["winners"] == [game["scores"].index(max(game["scores"]))]
    export = table.ask("games/1/export")
    records = [(move["seat"], move["move"]) for move in export["moves"] if "record" in move["move"]]
    assert [seat for seat, _ in records] == list(range(8)) * 10
    assert [move["record"] for seat, move in records if seat == 0] == list(BOXES)
    assert [seat["name"] for seat in table.ask("games/1/rematch", {})["seats"]][::7] == ["beginner", "Ada"]
    ada = table.ask("players/1")
    against_expert = next(record for record in ada["records"] if record["agent"] == "expert")
    assert (ada["played"], against_expert["wins"], against_expert["losses"]) == (1, 0, 1)


def test_a_game_counts_once_against_an_agent_and_only_an_unfinished_one_can_be_discarded(table):
    table.finish(table.new_game("Ada", *[["club"]] * 3))
    assert [(record["title"], record["losses"]) for record in table.ask("players/1")["records"]] == [("General", 1)]
    table.hint(table.move(table.move(table.new_game("Ada"), throw=True), hold=[]))
    assert [table.post(f"games/{game}/discard", json={}).status_code for game in (1, 2)] == [422, 200]
    assert table.ask("lobby")["unfinished"] == []
    assert table.new_game("Bo")["id"] == 3  # So a tab that was left open cannot move in it.


def test_a_hint_ranks_distinct_moves_and_marks_the_game(table):
    cards = [dict.fromkeys(BOXES[:-1], 0) | {"ones": 3}]
    game = table.arrange(table.new_game("Ada"), dice=[6, 2, 6, 6, 6], roll=2, cards=cards)
    hint = table.hint(game)
    assert hint["unit"] == "points"
    best = {"move": {"hold": [0, 2, 3, 4], "faces": [6] * 4}, "value": pytest.approx(13), "cost": 0}
    assert hint["moves"][0] == best | {"declines_win": False, "why": ANY}
    assert len(hint["moves"]) == 10
    table.finish(game)
    table.finish(table.new_game("ada "))
    assert [game["hinted"] for game in table.ask("players/1")["games"]] == [False, True]


@pytest.mark.parametrize(
    ("seats", "unit", "networks"),
    [([], "points", set()), ([["club"]], "chances", set()), ([["ppo"], ["dqn"], "Bo"], "points", {1, 2})],
)
def test_luck_and_skill_add_up_to_the_result(table, small_duel, seats, unit, networks):
    game = table.new_game("Ada", *seats, **{"rolls": 2} if networks else small_duel)
    game = table.finish(game, lambda game: table.hint(game)["moves"][:2][-1]["move"])
    review = table.ask("games/1/review")
    for seat, account in enumerate(review["seats"]):
        result = game["scores"][seat] if unit == "points" else (seat in game["winners"]) / len(game["winners"])
        assert account["unit"] == unit
        assert account["start"] + account["luck"] + account["skill"] + account["opponent"] == pytest.approx(
            result, abs=1e-9
        )
        assert sum(slip["cost"] for slip in account["mistakes"]) == pytest.approx(-account["skill"], abs=1e-4)
        assert review["chart"]["series"][seat][-1] == pytest.approx(result)
    assert review["seats"][0]["skill"] < 0
    assert {told["seat"] for told in review["thoughts"]} == networks


def test_perfect_play_loses_nothing_and_past_mistakes_come_up_until_they_are_solved(table, small_duel):
    table.finish(table.new_game("Ada", ["expert"], **small_duel), lambda game: table.hint(game)["moves"][0]["move"])
    assert table.ask("players/1")["games"][0]["points_lost"] == pytest.approx(0, abs=1e-9)
    assert table.ask("players/1/mistake") == {"id": None, "left": 0}
    table.finish(table.new_game("Ada"))
    worst, mistake = table.ask("games/2/review")["seats"][0]["mistakes"][0], table.ask("players/1/mistake")
    assert mistake["game"]["position"]["dice"] == worst["position"]["dice"]
    again = table.ask(f"mistakes/{mistake['id']}/tries", {"move": worst["move"]})
    assert (again["good"], again["cost"]) == (False, pytest.approx(worst["cost"]))
    assert table.ask(f"mistakes/{mistake['id']}/tries", {"move": worst["better"]})["good"]
    assert table.ask("players/1/mistake")["left"] == mistake["left"] - 1


def test_play_goes_on_in_points_while_the_duel_is_being_solved(table, monkeypatch):
    may_solve = threading.Event()  # The solver's first question waits for it.
    monkeypatch.setattr("agents.games.dice.waiting.can_keep", lambda size: may_solve.wait(200))
    game = table.new_game(["optimal-duel"], "Ada", rolls=1, boxes=["fours", "fives", "sixes"])
    game = table.move(table.ask("games/1/advance", {"version": 0, "skip": True}), throw=True)
    hint = table.hint(game)
    assert (hint["unit"], hint["solving"]) == ("points", True)
    may_solve.set()
    wait_for(lambda: not table.ask("games/1/chart")["solving"], pause=0.1)
    assert table.hint(game)["unit"] == "chances"


def test_advice_on_a_typed_position(table):
    def best(**position):
        cards = [dict.fromkeys(BOXES[:-1], 0)]
        question = {"env": WUERFELPOKER, "position": {"dice": [4] * 5, "roll": 3, "cards": cards} | position}
        return table.post("advice", json=question).json()

    assert [best(served=served)["moves"][0]["value"] for served in (False, True)] == [50, 80]
    assert "Tens holds 0, 2, 4" in best(cards=[{"twos": 3}])["reason"]
    assert "Did you mean 'twos'" in best(cards=[{"two": 2}])["reason"]


def test_freestyle_keeps_what_is_held(table):
    throws = [
        table.ask("freestyle", {"env": "general", "position": {"dice": [1, 2, 3, 4, 5], "hold": [1, 4]}})
        for _ in range(9)
    ]
    assert [len({throw["dice"][place] for throw in throws}) == 1 for place in range(5)] == [
        False,
        True,
        False,
        False,
        True,
    ]


def test_the_levels_are_measured_and_far_enough_apart(table, monkeypatch):
    monkeypatch.setattr("agents.table.roster._STRENGTH_GAMES", 2000)
    percents = {level: strength["percent"] for level, strength in table.ask("strengths", {"env": "general"}).items()}
    assert 70 < percents["beginner"] < 88 < percents["club"] < percents["expert"] == 100


def earned_by(table, env=WUERFELPOKER, box="five_of_a_kind", card=None, rules=None, **position):
    game = table.new_game("Ada", env=env, **(rules or {}))
    game = table.arrange(game, **({"dice": [6] * 5, "cards": [card or {}]} | position))
    return [goal["name"] for goal in table.move(game, record=box)["earned"]]


def test_all_eighteen_achievements(table):
    assert (
        earned_by(table, env="General-v0")
        == earned_by(table, rules={"rolls": 4})
        == earned_by(table, box="sixes")
        == []
    )
    assert earned_by(table, roll=2, locked=[True] + [False] * 4) == earned_by(table, box="straight") == []
    for box, dice in {"straight": [2, 3, 4, 5, 6], "full_house": [1, 1, 2, 2, 2], "four_of_a_kind": [6] * 5}.items():
        assert earned_by(table, box=box, dice=dice, roll=3) == [f"served_{box}"]
    twos = {box: 2 * face for face, box in enumerate(BOXES[:6], start=1)} | dict.fromkeys(BOXES[6:9], 0)
    assert earned_by(table, card=twos | {"ones": 1}) == ["served_five_of_a_kind"]
    assert earned_by(table, card=twos | {"straight": 20, "ones": 5, "twos": 4, "sixes": 12}) == ["faces_2", "total_140"]
    threes = {box: 3 * face for face, box in enumerate(BOXES[:6], start=1)} | {
        "straight": 0,
        "full_house": 30,
        "four_of_a_kind": 40,
    }
    assert earned_by(table, card=threes) == ["faces_3", *(f"total_{points}" for points in range(150, 211, 10))]
    later = {count: earned for count in range(4, 102) if (earned := earned_by(table, card=threes))}
    assert later == {count: [f"games_{count}"] for count in (25, 50, 75, 100)}
    assert [goal["earned"] for goal in table.ask("players/1")["achievements"]] == [True] * 18


def test_a_game_against_a_run_opens_and_goes_on_when_the_run_is_gone(trained_run):
    shutil.copytree(trained_run, "runs/mine")
    with open_table() as table:
        (key,) = (agent["key"] for agent in table.ask("lobby")["games"][0]["agents"] if agent["group"] == "own")
        assert not table.new_game([key], "Ada", "Bo", rolls=2)["seats"][0]["gone"]
    shutil.rmtree("runs")
    with open_table() as table:
        game = table.ask("games/1")
        assert (game["seats"][0]["name"], game["seats"][0]["gone"], game["rules"]["rolls"]) == ("mine", True, 2)
        assert table.finish(game)["scores"][0] > 50
