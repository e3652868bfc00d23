"""Who was ahead at the end, in every record, and what a map's review holds against a player."""

import contextlib
import sqlite3
from itertools import pairwise

import numpy as np
import pytest
from support.table import LINE, first_choice, open_table

from agents.lookup.resolving import agent_for
from agents.table import estimates
from general_env.agent import ask_for_legal

LATER_COLUMNS = {
    "games": ("code", "rulebook", "rematch"),
    "results": ("rank", "handed_over", "filled"),
    "mistakes": ("kind", "cost", "unit"),
    "links": ("awaited",),
}


def as_release_1_1_left_it():
    with contextlib.closing(sqlite3.connect("data/table.sqlite", isolation_level=None)) as db:
        db.executescript("DROP INDEX rulebooks_of_games; DROP TABLE rulebooks; PRAGMA user_version = 2")
        for table, columns in LATER_COLUMNS.items():
            for column in columns:
                db.execute(f"ALTER TABLE {table} DROP {column}")
        for seat in range(3):
            db.execute(f"UPDATE games SET seats = json_remove(seats, '$[{seat}].resigned_at')")


@pytest.fixture(params=["today", "upgraded"])
def afterwards(request):
    """Plays at a table, and gives the table after a restart."""
    with contextlib.ExitStack() as stack:

        def reopened(play):
            with open_table() as table:
                play(table)
            if request.param == "upgraded":
                as_release_1_1_left_it()
            return stack.enter_context(open_table())

        yield reopened


def ranks(table, player=1):
    return [seat["rank"] for seat in table.ask(f"players/{player}")["games"][0]["seats"]]


def test_whoever_fell_first_is_behind_an_agent_that_fell_later(afterwards):
    def conquer(game):
        moves = [choice["move"] for choice in game["position"]["choices"]]
        attacks = (move for move in moves if move["action"] in ("attack_from", "press_on"))
        return next(attacks, moves[0])

    def play(table):
        game = table.new_game("Bo", "Ada", ["club"], env="Conquest-v1", map=LINE, alliances=False)
        armies = [[99, 0, 0, 0, 0, 0], [0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
        table.finish(table.arrange(game, phase=4, armies=armies, reserve=[0] * 3), conquer)
        table.ask("players/1/remove", {})

    table = afterwards(play)
    assert ranks(table, 2) == [1, 3, 2]
    assert [table.ask("players/2")["records"][0][key] for key in ("wins", "ties", "losses")] == [0, 0, 1]


def test_whoever_resigned_first_is_behind_even_with_more_points(afterwards):
    def play(table):
        table.arrange(table.new_game("Ada", "Bo", "Cy"), cards=[{"sixes": 30}, {"ones": 1}, {"ones": 0}])
        for seat in (0, 1):
            table.ask(f"games/1/seats/{seat}/resign", {})

    assert ranks(afterwards(play)) == [3, 2, 1]


def test_a_seat_that_was_handed_over_is_marked_in_the_others_history(afterwards):
    def play(table):
        table.new_game("Ada", "Bo", rolls=1, boxes=["chance"])
        table.host.hand_over(1, 1, "club")
        table.finish(table.ask("games/1"))

    table = afterwards(play)
    assert [seat.get("handed_over") for seat in table.ask("players/1")["games"][0]["seats"]] == [None, 1]
    assert table.ask("players/2")["played"] == 0


def test_a_served_win_is_no_best_score_and_no_bad_luck(afterwards):
    def play(table):
        game = table.new_game("Ada", "Bo", env="Generala-v0", rolls=2)  # These rules are judged in points.
        table.move(table.arrange(game, dice=[1] * 5), record="sixes")

    table = afterwards(play)
    review = table.ask("games/1/review")["seats"][0]
    assert table.ask("players/1")["best"] is None
    assert review["luck"] > -20 and review["unplayed"] < -90
    assert sum(review[part] for part in ("start", "luck", "skill", "unplayed")) == pytest.approx(review["result"])


def test_earlier_mistakes_get_their_kinds_and_earlier_rules_their_names(afterwards):
    table = afterwards(lambda table: table.finish(table.new_game("Ada", rolls=2)))
    skill, (review,) = table.ask("players/1/skill"), table.ask("games/1/review")["seats"]
    costs = [slip["cost"] for slip in review["mistakes"] if slip["grade"] != "slight"]
    assert sum(kind["points"] for kind in skill["kinds"]) == pytest.approx(sum(costs))
    assert table.ask("games/1")["title"] == "General, house rules"


def test_a_maps_review_blames_neither_a_forced_trade_nor_a_turns_end_as_the_network_plays_it(table, monkeypatch):
    monkeypatch.setattr(estimates, "_SWINGS", 1000)
    monkeypatch.setattr(estimates, "_LEAST_SWING", 0)
    game = table.new_game("Ada", "Bo", env="Conquest-v1", map="isles", setup="random", max_turns=4)
    game = table.arrange(game, hand=[[5, 0, 0], [0] * 3], hand_sizes=[5, 0])
    assert game["position"]["asks"] == "trade_forced"
    adapter = table.host.load(1).adapter
    network, rng = agent_for("selfplay", adapter.game), np.random.default_rng(0)

    def as_the_network(game):
        position = table.host.load(1).position
        return adapter.move_for(position, int(ask_for_legal(adapter.game, network, adapter.view(position), rng)[0]))

    table.finish(game, as_the_network)
    swings = table.ask("games/1/review")["swings"]
    moves = table.ask("games/1/export")["moves"]
    last_of_turns = {number for number, (one, after) in enumerate(pairwise(moves)) if one["seat"] != after["seat"]}
    throws = {number for number, played in enumerate(moves) if played["move"]["action"] in ("throw", "press_on")}
    endings = [swing for swing in swings if swing["lines"][-1]["number"] in last_of_turns - throws]  # Luck is a swing.
    assert swings[0]["step"] > 0 and endings
    assert [swing["after"] for swing in endings] == pytest.approx([swing["before"] for swing in endings], abs=1e-4)


def test_a_maps_review_shows_an_offer_and_its_answer_as_one_step_in_the_view_of_the_turns_player(table, monkeypatch):
    monkeypatch.setattr(estimates, "_SWINGS", 1000)
    monkeypatch.setattr(estimates, "_LEAST_SWING", 0)
    game = table.new_game("Ada", "Bo", "Cy", env="Conquest-v1", map="isles", setup="random", max_turns=1)
    table.finish(table.move(table.move(game, action="offer", player=1), action="decline"), first_choice)
    first = table.ask("games/1/review")["swings"][0]
    assert first["seat"] == 0 and [line["seat"] for line in first["lines"]] == [0, 1]
    assert first["after"] == pytest.approx(first["before"], abs=0.03)
