"""Resigning, stand-ins, renaming, the scoreboard, and people's games as a dataset."""

import csv
import io
import shutil

import minari
import numpy as np
import pytest
from support.table import open_table

from agents.train import resume

NO_DUEL = {"boxes": ["fives", "sixes"], "upper_bonus": {"at": 20, "points": 5}}  # Its duels are judged in points.


def test_resigning_ends_a_duel_as_a_loss(table):
    table.arrange(table.new_game("Ada", ["club"], rolls=1), cards=[{"sixes": 30}, {"ones": 0}])
    game = table.ask("games/1/seats/0/resign", {})
    assert (game["mover"], game["winners"], game["given_up"], game["reviewed"]) == (None, [1], True, False)
    assert table.post("games/1/moves", json={"version": 1, "move": {"record": "ones"}}).status_code == 422
    assert [table.ask("players/1")["records"][0][key] for key in ("wins", "losses")] == [0, 1]
    assert table.ask("games/1/export")["seats"][0]["resigned"]
    assert table.ask("games/1/rematch", {})["seats"][1]["player"] == 1


def test_the_others_play_on_when_one_of_three_resigns(table):
    table.new_game("Ada", "Bo", "Cy", rolls=1)
    game = table.finish(table.ask("games/1/seats/0/resign", {}))
    assert game["winners"] == [0] and game["seats"][0]["stand_in"] and not table.ask("players/1")["games"][0]["won"]
    assert table.ask("players/2")["records"] == table.ask("scoreboard")["rows"] == []
    table.new_game("Ada", "Bo", "Cy")
    assert [table.ask(f"games/2/seats/{seat}/resign", {})["winners"] for seat in (0, 1)] == [[], [2]]


def test_the_scoreboard_tells_maps_apart_and_keeps_a_removed_players_games(table):
    for size in (2, 3, 2):
        lands = {f"L{n}": {"at": [n, 0], "borders": [f"L{(n + 1) % size}"]} for n in range(size)}
        game = table.new_game("Ada", ["club"], env="conquest", map={"territories": lands})
        table.ask(f"games/{game['id']}/seats/0/resign", {})
    table.ask("players/1/remove", {})
    rows = [(row["title"], row["games"]) for row in table.ask("scoreboard")["rows"]]
    assert rows == [("Conquest-v0 (custom)", 2), ("Conquest-v0 (custom) 2", 1)]


def test_agents_move_unasked_after_a_restart_and_in_an_abandoned_seat():
    def wait_for(client, game, mover):
        while game["mover"] != mover:
            game = client.ask(f"games/1/next?after={game['version']}")
        return game

    with open_table(shared=True) as host:
        token, _ = host.guest("Ada").token, host.guest("Bo")
        host.ask("options", {"pace": "instant"})
        host.host.listeners.clear()
        host.new_game(["club"], "Ada", "Bo", rolls=1)
    with open_table(shared=True) as host:
        ada = type(host)(host.port, token=token)
        game = ada.move(ada.move(wait_for(ada, ada.ask("games/1"), 1), throw=True), record="ones")
        host.ask("games/1/seats/2/agent", {"agent": "expert"})
        assert list(map(len, wait_for(ada, game, 1)["position"]["cards"])) == [2, 1, 1]


def test_a_run_is_reloaded_when_extended_and_a_stand_ins_game_counts_for_nobody(table, trained_run):
    shutil.copytree(trained_run, "runs/mine")

    def listed():
        return [agent["key"] for agent in table.ask("lobby")["games"][0]["agents"] if agent["name"] == "mine"]

    (key,) = listed()
    game = table.new_game("Ada", [key], rolls=2)
    adapter, roster = table.host.load(1).adapter, table.host.roster
    before = roster.agent(key, adapter)
    assert roster.agent(key, adapter) is before
    resume("runs/mine", overrides=["total_steps=1408"])
    assert roster.agent(key, adapter) is not before
    shutil.rmtree("runs/mine")
    assert table.finish(game)["seats"][1]["gone"] and not listed()
    assert table.ask("players/1")["records"] == []


def test_a_player_is_renamed_and_removed_everywhere(table):
    table.finish(table.new_game("Ada", "Bo", "Cy", rolls=1))
    table.new_game("Ada")
    assert table.post("players/1/rename", json={"name": "bo"}).json()["code"] == "name"
    table.ask("players/1/rename", {"name": "Augusta"})
    assert (
        table.ask("games/2")["seats"][0]["name"] == table.ask("players/2")["games"][0]["seats"][0]["name"] == "Augusta"
    )
    assert table.post("players/1/remove").json()["code"] == "seated"
    table.ask("games/2/discard", {})
    table.ask("players/1/remove", {})
    assert "Augusta" not in "".join(table.host.database.connection.iterdump())
    assert table.finish(table.ask("games/1/rematch", {}))["winners"] and table.ask("players/2")["played"] == 2


def test_the_scoreboard_keeps_hinted_games_apart(table):
    games = [table.move(table.new_game("=Ada", ["optimal"], **NO_DUEL), throw=True) for _ in range(3)]
    table.hint(games[0])
    ended = [table.finish(game) for game in games[:2]]
    table.ask("games/3/seats/0/resign", {})
    lost = {game["id"]: game["points_lost"] for game in table.ask("players/1")["games"]}
    unaided, hinted = table.ask("scoreboard")["rows"]
    assert (unaided["games"], unaided["share"]) == (2, (ended[1]["winners"] == [0]) / 2)
    assert (unaided["people_lose"], unaided["agent_loses"], hinted["people_lose"]) == (lost[2], 0, lost[1])
    assert hinted["hinted"] and hinted["high"] - hinted["low"] == pytest.approx(0.7935, abs=1e-4)
    sheet = table.get("scoreboard.csv").content.decode("utf-8-sig")
    assert [row["games"] for row in csv.DictReader(io.StringIO(sheet))] == ["2", "1"] and "Ada" not in sheet


def test_a_decided_duel_is_judged_in_points(table, small_duel):
    cards = [{"small_straight": 0, "sixes": 0}, {"small_straight": 30}]
    game = table.arrange(table.new_game("Ada", "Bo", **small_duel), cards=cards, seat=1, dice=[6] * 5, roll=3)
    hint = table.hint(game)
    assert (hint["unit"], hint["decided"], hint["moves"][0]["move"]["record"]) == ("points", True, "sixes")
    table.finish(table.move(game, **hint["moves"][1]["move"]))
    (slip, *_) = table.ask("games/1/review")["seats"][1]["once_decided"]
    assert (slip["unit"], slip["cost"]) == ("points", pytest.approx(hint["moves"][1]["cost"], abs=1e-3))


def test_a_game_that_ended_before_the_duel_was_solved_keeps_its_mistakes(table, small_duel, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("agents.games.dice.coach.DUELS.if_ready", lambda game: None)
        table.finish(table.new_game("Ada", "Bo", **small_duel))
        before = table.ask("games/1/review")["seats"]
    assert table.ask("games/1/review")["seats"] == before
    verdict = table.ask(
        f"mistakes/{table.ask('players/1/mistake')['id']}/tries", {"move": before[0]["mistakes"][0]["move"]}
    )
    assert (verdict["unit"], verdict["good"]) == ("points", False)


def test_peoples_games_become_a_dataset_without_names(table, command, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    total = table.finish(table.new_game("Augusta"))["scores"][0]
    table.new_game("Augusta")
    rng, rules = np.random.default_rng(0), {"map": "isles", "max_turns": 6}

    def any_choice(game):
        choice = rng.choice([one for one in game["position"]["choices"] if one["move"]["action"] != "end_attacks"])
        return choice["move"] | (
            {"count": int(rng.integers(choice["least"], choice["move"]["count"] + 1))} if "least" in choice else {}
        )

    winners = table.finish(table.new_game("Augusta", "Bo", env="Conquest-v1", **rules), any_choice)["winners"]
    (tmp_path / "rules.yaml").write_text(str(rules))
    for name, words in (("dice", []), ("map", ["--env", "Conquest-v1", "--rules", "rules.yaml"])):
        assert command("record", "--people", "--data", "data", "--minari", f"class/{name}-v0", *words)[0] == 0
    (dice,), on_the_map = minari.load_dataset("class/dice-v0"), list(minari.load_dataset("class/map-v0"))
    assert (dice.rewards.sum(), len(dice)) == (total, 10)
    assert dice.infos["cost"].sum() == pytest.approx(table.ask("players/1")["games"][-1]["points_lost"], abs=0.01)
    assert [episode.rewards.sum() for episode in on_the_map] == [1 if [seat] == winners else -1 for seat in (0, 1)]
    assert all(one.infos["action_mask"][np.arange(len(one)), one.actions].all() for one in on_the_map)
    assert not any(b"Augusta" in path.read_bytes() for path in (tmp_path / "sets").rglob("*") if path.is_file())
    assert (
        "nobody has finished"
        in command("record", "--people", "--data", "data", "--minari", "class/three-v0", "--players", 3)[2]
    )
