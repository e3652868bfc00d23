"""Conquest and Orders at the table: its API, and the terminal."""

import io
import sys
from pathlib import Path

import pytest
from support.table import LINE, first_choice, open_table

from agents.games.maps.terminal import MapTerminal
from agents.games.texts import Texts


def send(table, game, **move):
    return table.post(f"games/{game['id']}/moves", json={"version": game["version"], "move": move})


def test_an_agents_cards_never_reach_the_browser(table):
    game = table.new_game("Ada", ["club"], env="orders")
    secret = {"hand": [[0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 2, 0, 0]], "hand_sizes": [1, 2], "mover": 0, "active": 0}
    game = table.arrange(game, **secret)
    game = table.move(game, action="pass")
    assert (game["mover"], game["position"]["hand"], game["position"]["choices"]) == (1, ["blitz"], [])
    assert table.post("games/1/hint", json={"version": game["version"]}).status_code == 422
    answers = [table.ask(f"games/1{path}") for path in ("", "/export", "/artwork")]
    other = table.arrange(game, hand=[secret["hand"][0], [1, 0, 1, 0, 0, 0, 0]])
    assert [other, table.ask("games/1/export"), table.ask("games/1/artwork")] == answers
    assert "hand" not in answers[1]["moves"][0]["position"]
    assert table.get("games/1/chart").status_code == 404


def test_armies_move_by_number_and_a_half_made_move_can_be_taken_back(table):
    game = table.new_game("Ada", "Bo", env="conquest", map="isles", setup="random")
    game = start = table.arrange(game, reserve=[1000, 0])
    place = game["position"]["choices"][0]["move"]
    game = table.move(game, **place)
    assert game["position"]["choices"][0] == {"move": {"action": "armies", "count": 1000}, "least": 1}
    for count in (0, 1001, 1.5, True, "7"):
        assert send(table, game, action="armies", count=count).json()["code"] == "illegal"
    game = table.move(game, action="back")
    assert game["position"] == start["position"]
    game = table.move(table.move(game, **place), action="armies", count=777)
    assert (game["position"]["prompt"]["count"], game["log"][-1]["move"]["count"]) == (223, 777)
    assert send(table, game, action="back").json()["code"] == "illegal"
    assert send(table, game, action="attack_from", place=place["place"]).json()["code"] == "illegal"
    assert send(table, game, action="place", place="Atlantis").json()["code"] == "malformed"


def test_an_attack_shows_its_odds_before_and_its_dice_after_and_is_saved():
    with open_table() as table:
        game = table.new_game("Ada", ["club"], env="conquest", map="isles")
        game = table.arrange(game, phase=4, armies=[[6] + [0] * 11, [0] + [5] * 11], reserve=[0, 0])
        game = table.move(game, action="attack_from", place="Gullrock")
        assert game["position"]["choices"][0]["odds"] == pytest.approx(0.506203, abs=1e-6)
        assert table.hint(game)["moves"][0]["move"]["action"] in ("throw", "press_on")
        game = table.move(game, action="throw", place="Heather")
        assert [len(dice) for dice in game["log"][-1]["move"]["throws"][0]] == [3, 2]
    with open_table() as table:
        assert table.ask("games/1")["position"] == game["position"]


def test_a_draw_is_a_tie_whoever_holds_more(table):
    game = table.new_game("Ada", ["club"], env="conquest", map="isles", max_turns=2)
    game = table.finish(game, first_choice)
    assert game["position"]["ending"] == "conquest.drawn" and game["scores"][0] != game["scores"][1]
    profile = table.ask("players/1")
    assert [profile["records"][0][key] for key in ("wins", "ties", "losses")] == [0, 1, 0]
    assert (profile["best"], profile["games"][0]["shared"]) == (None, 1)


def test_a_request_cannot_name_a_map_file(table):
    Path("mine.yaml").write_text("territories: {A: {at: [0, 0], borders: B}, B: {at: [1, 0]}}")
    body = {"env": "conquest", "rules": {"map": "mine.yaml"}, "seats": [{"person": "A"}, {"person": "B"}]}
    assert "unknown map" in table.post("games", json=body).json()["reason"]


@pytest.mark.parametrize(
    ("env_id", "rules", "ending"),
    [("conquest", "{map: isles, max_turns: 4}", "A draw|conquered"), ("orders", "{map: island, rounds: 1}", "wins")],
)
def test_a_game_in_the_terminal(env_id, rules, ending, command, monkeypatch):
    Path("rules.yaml").write_text(rules)
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nxyzzy\n999\n" + "1\nall\n" * 100))
    status, out, _ = command("play", "--terminal", "--data", "data", "--env", env_id, "--rules", "rules.yaml")
    assert status == 0 and "Winning chances" in out and "does not name one of your moves" in out
    assert any(words in out.splitlines()[-1] for words in ending.split("|"))


def test_a_moves_words_come_before_a_command_that_they_resemble(command, monkeypatch):
    Path("rules.yaml").write_text("{map: isles, setup: random, max_turns: 1}")
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\nback\n1\nall\nstop\n" + "end the turn\n" * 2))
    out = command("play", "--terminal", "--data", "data", "--env", "conquest", "--rules", "rules.yaml")[1]
    assert out.splitlines()[-1].startswith("A draw")


def orders(table, **changes):
    return table.arrange(table.new_game("Ada", "Bo", env="orders"), mover=0, active=0, **changes)


def choose(table, game, action):
    return table.move(
        game, **next(one["move"] for one in game["position"]["choices"] if one["move"]["action"] == action)
    )


def test_orders_says_why_it_was_won(table):
    game = table.move(orders(table, rounds_left=1, initiative=1, passed=[0, 1]), action="pass")
    assert (game["winners"], game["position"]["ending"], len({*game["scores"]})) == ([1], "orders.won_initiative", 1)


def test_the_log_holds_what_happened_and_no_card_that_was_taken_back(table):
    game = orders(table, hand=[[0, 0, 0, 1, 0, 0, 0], [0] * 7], hand_sizes=[1, 0], reserve=[[1, 0], [9, 0]])
    game = choose(table, choose(table, game, "paradrop"), "target")
    game = choose(table, game, "play")
    seen_by_bo = table.host.show(table.host.load(1), [1])
    assert "airlift" not in str([seen_by_bo["log"], table.host.export(1, settled_only=True)["moves"]])
    assert seen_by_bo["position"]["sides"][0]["cards"] == 1
    game = table.arrange(table.move(game, action="back"), reserve=[[3, 0], [9, 0]])
    game = choose(table, game, "reinforce")
    while game["mover"] == 0:
        game = choose(table, game, "place" if game["position"]["phase"] == "place" else "done")
    assert [line["move"]["action"] for line in game["log"]][:2] == ["reinforce", "place"]
    assert sum(line["move"]["count"] for line in game["log"][1:]) == 3 > len(game["log"][1:])


@pytest.mark.parametrize(
    ("env_id", "changes", "asks"),
    [
        ("conquest", {"phase": 1, "hand": [[5, 0, 0], [0] * 3], "hand_sizes": [5, 0]}, "trade_forced"),
        ("conquest", {"phase": 1, "hand": [[3, 0, 0], [0] * 3], "hand_sizes": [3, 0]}, "trade"),
        ("conquest", {"phase": 1}, "place"),
        ("orders", {"commanders": [0, 0]}, "turn_idle"),
        ("orders", {"phase": 8, "spot": 0, "target": 0, "hits": 1}, "dig_in_without"),
    ],
)
def test_a_prompt_offers_only_what_can_be_done(table, env_id, changes, asks):
    assert table.arrange(table.new_game("Ada", "Bo", env=env_id), mover=0, **changes)["position"]["asks"] == asks


def test_a_hint_names_numbers_of_armies_and_the_review_finds_the_swings(table):
    game = table.new_game("Ada", ["club"], env="conquest", map="isles", setup="random")
    game = choose(table, table.arrange(game, reserve=[5, 0]), "place")
    hinted = table.hint(game)["moves"]
    assert all(ranked["move"] in [{"action": "armies", "count": count} for count in range(1, 6)] for ranked in hinted)
    assert len({round(ranked["value"], 3) for ranked in hinted}) > 1
    game = table.finish(game, first_choice)
    review = table.ask("games/1/review")
    assert review["chart"]["estimated"] and review["chart"]["series"][1][-1] == pytest.approx(1)
    assert review["swings"] and all(abs(swing["after"] - swing["before"]) >= 0.02 for swing in review["swings"])


def test_a_hint_and_the_review_tell_of_a_hunt(table):
    game = table.new_game("Ada", "Bo", "Cy", env="Conquest-v1", map=LINE, setup="random", alliances=False, max_turns=3)
    armies = [[20, 0, 0, 1, 0, 0], [0, 1, 1, 0, 0, 0], [0, 0, 0, 0, 15, 1]]
    cards = {"hand": [[0, 0, 0], [2, 2, 0], [0, 0, 0]], "hand_sizes": [0, 4, 0], "sets_traded": 8}
    game = table.arrange(game, armies=armies, **cards)
    plan = {"action": "plan_cards", "player": 1, "count": 2, "chance": 1}
    assert table.hint(game)["moves"][0]["plan"] == plan
    terminal = MapTerminal(table.host.load(game["id"]).adapter, Texts("en"), ["Ada", "Bo", "Cy"])
    assert terminal.move_text(plan) == "take all 2 territories from Bo, and the cards with them"

    def passively(game):
        moves = [choice["move"] for choice in game["position"]["choices"]]
        return next((move for move in moves if move["action"] in ("end_attacks", "end_turn")), moves[0])

    table.finish(game, passively)
    assert table.ask("games/1/review")["plans"][0] == {"step": 0, "seat": 0, "plan": plan, "reached": False}


def test_the_review_begins_after_the_set_up(table):
    game = table.new_game("Ada", "Bo", env="conquest", map="isles", max_turns=1)
    table.finish(game, first_choice)
    made = [played["move"]["action"] for played in table.ask("games/1/export")["moves"]]
    assert len(table.ask("games/1/review")["chart"]["series"][0]) <= len(made) - 12 + 1


def test_a_request_with_a_map_may_be_large_but_not_too_large(table):
    sizes = (500_000, 530_000)
    assert [table.post("rules", json={"env": "x" * size}).status_code for size in sizes] == [422, 413]


def test_a_game_of_three_in_the_terminal_tells_of_alliances(command, monkeypatch):
    Path("rules.yaml").write_text("{map: isles, setup: random, max_turns: 3}")
    monkeypatch.setattr(sys, "stdin", io.StringIO("offer 1\n" + "1\nall\n" * 100))
    words = "--env", "Conquest-v1", "--players", 3, "--opponent", "club", "--rules", "rules.yaml"
    out = command("play", "--terminal", "--data", "data", *words)[1]
    assert "Player: offers Club player 1 an alliance" in out and "The turns have run out" in out.splitlines()[-1]
