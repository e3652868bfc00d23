"""The coach's reasons, its warning, a player's skill, and the strategy page."""

import numpy as np
import pytest

from agents.games.dice.mistake_kinds import kind_of
from agents.games.texts import LANGUAGES
from agents.table.adapters import adapter_for
from general_env import BOXES, make_game


def positions_of(adapter, count):
    """Those of seeded games, in which one move in four is the coach's third choice. Each comes with its ranking."""
    rng, position = np.random.default_rng(0), {"seat": None}
    for _ in range(count):
        position = (adapter.start(rng) if position["seat"] is None else position) | {"thrown": True}
        yield position, (moves := adapter.coach.rank(position)["moves"])
        position = adapter.play(position, moves[: 3 if rng.random() < 0.25 else 1][-1]["move"], rng)[0]


@pytest.mark.parametrize("env_id", ["General-v0", "Yahtzee-v0", "Yatzy-v0"])
def test_the_parts_of_each_explained_move_add_up_to_its_points(env_id):
    for position, moves in positions_of(adapter_for(make_game(env_id)), 340):
        for ranked in moves[:5]:
            why = ranked["why"]
            assert sum(why["parts"].values()) == pytest.approx(ranked["value"], abs=1e-3), position
            assert sum(end["chance"] for end in why["ends"]) == pytest.approx(1)
            assert all(1 <= len(why["words"][code]) <= 2 and "{" not in str(why["words"][code]) for code in LANGUAGES)


def test_a_reason_names_the_likely_end_and_what_it_costs_later(table):
    def why(dice, roll, **filled):
        position = {"dice": dice, "roll": roll, "cards": [filled]}
        return table.ask("advice", {"env": "Yahtzee-v0", "position": position})["moves"][0]["why"]

    straight = why([2, 3, 4, 5, 5], 2)
    assert {"box": "large_straight", "scores": True, "chance": pytest.approx(1 / 3)} in straight["ends"]
    assert "Large straight (33%)" in straight["words"]["en"][0]
    behind = why([1, 2, 4, 4, 6], 3, chance=20)
    assert behind["parts"]["now"] == 1 and behind["parts"]["bonus"] < 0
    assert "Using up Ones costs" in behind["words"]["en"][1] and "behind on the bonus" in behind["words"]["en"][1]


def test_a_move_can_be_checked_before_it_is_made_which_counts_as_a_hint(table):
    game = table.arrange(table.new_game("Ada"), dice=[6] * 5)
    verdicts = [table.ask("games/1/check", {"version": 0, "move": {"record": box}}) for box in ("ones", BOXES[-1])]
    assert [verdict["grade"] for verdict in verdicts] == ["blunder", "slight"]
    assert table.ask("games/1") == game and table.ask("games/1/export")["seats"][0]["hinted"]


def test_a_level_is_what_the_decisions_without_hints_kept(table):
    table.finish(table.new_game("Ada"))
    table.finish(table.new_game("Ada"), lambda game: table.hint(game)["moves"][0]["move"])
    skill, lost = table.ask("players/1/skill"), table.ask("players/1")["games"][-1]["points_lost"]
    level = pytest.approx(1 - lost / 160.10275)
    assert [(game["share"], game["level"]) for game in skill["games"]] == [(level, level), (1, level)]
    assert skill["levels"]["beginner"] < skill["levels"]["club"] < skill["levels"]["expert"] == pytest.approx(1)
    worst = skill["kinds"][0]
    assert (worst["kind"], table.ask(f"players/1/mistake?kind={worst['kind']}")["left"]) == (
        "stopped_early",
        worst["count"],
    )


def hold(*faces):
    return {"hold": [], "faces": faces}


@pytest.mark.parametrize(
    ("move", "better", "kind"),
    [
        ({"record": "ones", "points": 2}, {"record": "twos"}, "wrong_box"),
        ({"record": "sixes", "points": 0}, {"record": "ones"}, "wrong_zero"),
        (hold(3, 3), {"record": "full_house"}, "threw_on"),
        (hold(1, 2, 3), hold(6, 6), "chased_straight"),
        (hold(5, 5), hold(2, 3, 4, 5), "missed_straight"),
        (hold(2, 2, 5, 5), hold(5, 5), "held_too_many"),
        (hold(), hold(6), "held_too_few"),
        (hold(2, 2), hold(5, 5), "wrong_dice"),
    ],
)
def test_the_kinds_of_mistake(move, better, kind):
    assert kind_of(move, better, is_best_for_points=False) == kind


def test_the_strategy_page_agrees_with_the_solver(table):
    page = table.ask("strategy", {"env": "general", "rules": {"boxes": ["sixes", "chance"]}})
    chance_alone, sixes_alone = 70 / 3, 30 * (1 - (5 / 6) ** 3)
    worths = [box["worth"] for box in page["boxes"]]
    assert worths == pytest.approx([page["mean"] - chance_alone, page["mean"] - sixes_alone])
    moves = {tuple(throw["dice"]): throw["move"] for throw in page["first_throws"]}
    assert (len(moves), moves[1, 1, 2, 6, 6]["faces"], moves[(6,) * 5]["record"]) == (252, [6, 6], "sixes")
