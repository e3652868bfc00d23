"""What the table must keep to itself, and what it must not lose."""

import contextlib
import shutil
import socket
import sqlite3
from pathlib import Path

import httpx
from support.table import open_table

from agents.plugins import Field, PlainGame, register
from agents.table.adapters import stored_adapter
from general_env import Agent

PROXIED = {"shared": True, "public_url": "https://school.example.test/dice"}
POSITION = {"dice": [1, 2, 2, 4, 6], "roll": 1, "cards": [{}]}


class Pennies(PlainGame):
    """Each greets the other, and then seals a side of a coin. The first seat wins if they match."""

    actions = ("heads", "tails")
    fields = {"side": Field(0, 1, per_seat=True, seen_by="owner"), "turn": Field(0, 4)}  # noqa: RUF012

    def step(self, state, action, rng):
        if state.turn > 1:
            state.side[state.seat] = action
        state.turn, state.seat = state.turn + 1, 1 - state.seat
        state.over = state.turn == 4

    def scores(self, state):
        return [state.side[0] == state.side[1], 0.5]


def test_only_its_owner_can_read_the_database():
    with open_table():
        pass
    Path("data/table.sqlite").chmod(0o644)  # As earlier releases left it.
    with open_table(shared=True) as host:
        host.new_game("Ada")
        assert {path.stat().st_mode & 0o077 for path in Path("data").iterdir()} == {0}


def test_behind_a_proxy_no_address_holds_a_token_and_the_cookie_stays_on_the_tables_path():
    with open_table(**PROXIED) as host:
        asked_for, _, fragment = host.ask("sharing")["invitation"].partition("#")
        assert asked_for == "https://school.example.test/dice/enter/"
        local = f"http://127.0.0.1:{host.port}"
        assert httpx.get(f"{local}/enter/", trust_env=False).status_code == 200
        entered = httpx.post(f"{local}/api/enter", headers={"authorization": f"Bearer {fragment[1:]}"}, trust_env=False)
    kept, removed, handed_out = entered.headers.get_list("set-cookie")
    assert "Max-Age=0; Path=/;" in removed
    assert all(fragment[1:] in cookie and "Path=/dice;" in cookie for cookie in (kept, handed_out))


def test_a_browser_trades_the_token_after_the_hash_for_a_cookie(browser):
    with open_table(shared=True) as host, browser.new_context() as context:
        page, token, asked = context.new_page(), host.ask("sharing")["invitation"].rpartition("/")[2], []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"http://127.0.0.1:{host.port}/enter/#/{token}")
        page.wait_for_selector("#name")
        assert not any(token in url for url in [*asked, page.url])


def test_a_table_that_is_not_shared_refuses_a_proxy_that_adds_no_header(table):
    with socket.create_connection(("127.0.0.1", table.port)) as connection:
        connection.sendall(f"GET /api/lobby HTTP/1.0\r\nHost: 127.0.0.1:{table.port}\r\n\r\n".encode())
        assert b" 403 " in connection.recv(100)


def test_advice_counts_as_a_hint_in_the_askers_own_game():
    with open_table(shared=True) as host, host.guest("Ada") as ada, host.guest("Bo") as bo:
        aided, other_card, others = ada.new_game("Ada"), ada.new_game("Ada", env="Yahtzee-v0"), bo.new_game("Bo")
        ada.ask("advice", {"env": "General-v0", "players": 1, "position": POSITION})
        hinted = [host.ask(f"games/{game['id']}/export")["seats"][0]["hinted"] for game in (aided, other_card, others)]
        assert hinted == [True, False, False]


def test_advice_leaves_alone_a_game_in_which_other_boxes_are_open():
    with open_table() as table:
        games = table.new_game("Ada"), table.move(table.arrange(table.new_game("Bo"), dice=[1] * 5), record="ones")
        table.ask("advice", {"env": "General-v0", "players": 1, "position": POSITION | {"cards": [{"ones": 3}]}})
        assert [table.ask(f"games/{game['id']}/export")["seats"][0]["hinted"] for game in games] == [False, True]


def test_a_sealed_move_stays_secret_until_the_end(own_registry):
    register("game", "Pennies-v0", Pennies)
    with open_table() as table:
        game = table.new_game("Ada", "Bo", env="Pennies-v0")
        for action in (1, 1, 0):
            game = table.move(game, action=action)
        for told in (game["log"], table.ask(f"games/{game['id']}/export")["moves"]):
            assert [line["move"]["name"] for line in told] == ["tails", "tails", ""]
        assert [line["move"]["name"] for line in table.move(game, action=1)["log"]][2:] == ["heads", "tails"]


def test_a_saved_game_does_not_go_on_under_edited_rules(own_registry):
    def opened_under(rules):
        own_registry()
        stored_adapter.cache_clear()
        register("game", "Pennies-v0", rules)
        with open_table() as table:
            if not Path("begun").exists():
                table.new_game("Ada", "Bo", env="Pennies-v0")
                Path("begun").touch()
            return table.get("games/1")

    class Edited(Pennies):
        def scores(self, state):
            return [0.5, state.side[0] == state.side[1]]

    assert opened_under(Pennies).is_success
    assert "began before Pennies-v0 was edited" in opened_under(Edited).json()["reason"]
    assert opened_under(Pennies).is_success


def test_a_copy_of_the_file_taken_while_the_table_runs_has_every_move(table):
    game = table.finish(table.new_game("Ada", rolls=1))
    shutil.copy("data/table.sqlite", "copy.sqlite")
    with contextlib.closing(sqlite3.connect("copy.sqlite")) as copy:
        assert copy.execute("SELECT version FROM games").fetchall() == [(game["version"],)]


def test_an_agent_does_not_get_the_generator_of_the_dice(table, monkeypatch):
    given = []

    class Spy(Agent):
        def act(self, observation, mask, rng):
            given.append(rng.bit_generator.seed_seq.entropy)
            return mask.argmax(axis=1)

    monkeypatch.setattr(table.host.roster, "agent", lambda key, adapter: Spy(adapter.game))
    table.finish(table.new_game("Ada", ["club"], rolls=1))
    assert given and table.host.rng.bit_generator.seed_seq.entropy not in given
