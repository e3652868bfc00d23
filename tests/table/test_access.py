"""Who may do what at a shared table."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace as Record

import httpx
import pytest
from support.table import Client, open_table

from agents.runs.folder import RunFolder
from agents.table import access, addresses, limits, server
from general_env.errors import UserError

AT = {"version": 1}
GENERAL = {"env": "General-v0"}
STRANGERS = ("watcher", "elsewhere")
GUESTS = (*STRANGERS, "other seat", "mover")
NAMED = (*GUESTS, "host")
# For each route: a body, and who gets past the gate. Game 1 is between Ada, who is to move, and Bo.
EXPECTED = {
    "GET /enter/{token}": (None, ("invited", *NAMED)),
    "POST /api/enter": ({}, ("invited", *NAMED)),
    "GET /api/lobby": (None, ("invited", *NAMED)),
    "POST /api/guests": ({}, ("invited",)),
    "POST /api/guests/switch": ({"player": "x"}, ("invited", *NAMED)),
    "GET /api/games": (None, NAMED),
    "POST /api/games": (GENERAL | {"seats": [{"person": "Ada"}], "hints": 7}, ("mover", "host")),
    "GET /api/games/{game}": (None, NAMED),
    "GET /api/games/{game}/next": (None, NAMED),
    "GET /api/games/{game}/artwork": (None, NAMED),
    "GET /api/games/{game}/chart": (None, ()),
    "GET /api/games/{game}/review": (None, NAMED),
    "GET /api/games/{game}/export": (None, ("other seat", "mover", "host")),
    "POST /api/games/{game}/moves": (AT, ("mover",)),
    "POST /api/games/{game}/hint": (AT, ()),
    "POST /api/games/{game}/check": (AT, ()),
    "POST /api/games/{game}/advance": (AT, ("other seat", "mover", "host")),
    "POST /api/games/{game}/rematch": ({}, ("other seat", "mover", "host")),
    "POST /api/games/{game}/seats/{seat}/take": ({}, NAMED),
    "POST /api/games/{game}/seats/{seat}/agent": ({}, ("host",)),
    "GET /api/players/{player}": (None, ("mover", "host")),
    "GET /api/players/{player}/skill": (None, ("mover", "host")),
    "GET /api/players/{player}/mistake": (None, ("mover", "host")),
    "POST /api/players/{player}/rename": ({}, ("host",)),
    "POST /api/players/{player}/remove": ({}, ("host",)),
    "POST /api/mistakes/{mistake}/tries": ({}, ("host",)),
    "POST /api/advice": (GENERAL, NAMED),
    "POST /api/strengths": (GENERAL | {"more": 1}, NAMED),
    "POST /api/strategy": (GENERAL | {"more": 1}, NAMED),
    "POST /api/freestyle": (GENERAL, NAMED),
    "POST /api/rules": ({}, ("host",)),
    "POST /api/options": ({}, ("host",)),
    "GET /api/scoreboard": (None, NAMED),
    "GET /api/scoreboard.csv": (None, NAMED),
    "GET /api/sharing": (None, ("host",)),
    "GET /api/sharing/invitation.svg": (None, ("host",)),
    "POST /api/sharing/renew": ({}, ("host",)),
    # These three change the table, so they come last.
    "POST /api/games/{game}/seats/{seat}/resign": ({}, ("mover",)),
    "POST /api/games/{game}/discard": ({}, ("host",)),
    "POST /api/guests/{player}/revoke": ({}, ("host",)),
}


def routes_of(room):
    paths = server.create_app(room).openapi()["paths"]
    return {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}


def test_every_route_as_every_kind_of_visitor(host):
    ada, bo, cy, di, gone = map(host.guest, ("Ada", "Bo", "Cy", "Di", "Ed"))
    bo.ask(f"games/{ada.new_game('Ada', None)['id']}/seats/1/take", {"person": "Not Bo"})
    di.new_game("Di", ["club"])
    host.ask("guests/5/revoke", {})
    invited = Client(host.port, token=host.room.access.links.token_of("invited"))
    visitors = {"nobody": Client(host.port), "guesser": Client(host.port, token="x" * 32), "revoked": gone}
    visitors |= {"invited": invited, "watcher": cy, "elsewhere": di, "other seat": bo, "mover": ada, "host": host}
    assert routes_of(host.room) == EXPECTED.keys() == access.RULES.keys()
    for route, (body, allowed) in EXPECTED.items():
        method, path = route.split()
        for who, client in visitors.items():
            url = path.format(token=client.token or "none", game=1, seat=0, player=1, mistake=1)
            response = client.request(method, f"http://127.0.0.1:{host.port}{url}", json=body)
            assert (response.status_code not in (401, 403)) == (who in allowed), (route, who, response.text)
            assert (response.status_code == 401) == (
                who in ("nobody", "guesser", "revoked")
            ) and response.status_code < 500


def test_a_route_without_a_rule_is_refused_even_to_the_host(host, monkeypatch):
    monkeypatch.delitem(access.RULES, "GET /api/lobby")
    assert host.get("lobby").status_code == 403


def test_without_a_link_all_answers_are_the_same(host):
    with Client(host.port) as nobody:
        paths = ("/", "/main.js", "/texts/en.json", "/api/games/1", "/api/nothing", "/enter/x", "/enter/é")
        near = {"x-forwarded-for": "127.0.0.1", "host": f"localhost:{host.port}"}
        answers = {(answer := nobody.get(f"http://127.0.0.1:{host.port}{path}", headers=near)).text for path in paths}
    assert (len(answers), answer.status_code) == (1, 401)


def test_a_link_becomes_a_cookie_and_can_be_replaced(host):
    invitation, ada = host.ask("sharing")["invitation"], Client(host.port)
    assert "HttpOnly" in ada.get(invitation).headers["set-cookie"]
    nobody_yet = {"other_guests": [], "may_invite": True}
    assert ada.ask("lobby") == {"you": {"role": "invited", "player": None}, "shared": True} | nobody_yet
    ada.ask("guests", {"name": "Ada"})
    ada.get(invitation)
    host.ask("sharing/renew", {"link": "invited"})
    assert (ada.ask("lobby")["last_seated"], Client(host.port).get(invitation).status_code) == ("Ada", 401)
    with pytest.raises(AssertionError, match="another player has that name"):
        host.guest(" ADA")
    assert ada.post("games", json={}, headers={"origin": "http://example.test"}).json()["code"] == "foreign"
    host.ask("sharing/renew", {"link": "host"})
    assert Client(host.port, token=host.token).get("lobby").status_code == 401


def test_a_guest_gets_only_what_is_on_offer(host, trained_run):
    ada, own = host.guest("Ada"), {"person": "Ada"}
    key = host.host.roster._add_run(RunFolder(trained_run))
    for change in (
        {"seats": [own, {"agent": key}]},
        {"seats": [own, {"person": "Bo"}]},
        {"seats": [{"agent": "club"}]},
        {"rules": {"rolls": 6}},
        {"env": "Conquest-v1", "rules": {"map": "generated-300-0"}},
    ):
        assert ada.post("games", json=GENERAL | {"seats": [own, {"open": True}]} | change).status_code == 403
    assert key not in ada.get("lobby").text
    host.new_game("Hal", None, env="Conquest-v1", map="generated-9-0")
    (offer,) = ada.ask("lobby")["own"]
    assert ada.new_game("Ada", None, env=offer["env"], **offer["rules"])["title"].endswith("(generated-9-0)")


def test_a_guest_cannot_move_for_the_next_seat_by_naming_a_later_version(host):
    ada, _ = host.guest("Ada"), host.guest("Bo")
    host.new_game("Ada", "Bo")
    assert ada.post("games/1/moves", json={"version": 2, "move": {"throw": True}}).status_code == 409


def test_a_guest_can_leave_before_a_game_begins_but_cannot_discard_a_loss(host):
    ada, bo = host.guest("Ada"), host.guest("Bo")
    ada.new_game("Ada", None, None)
    bo.ask("games/1/seats/1/take", {"person": "Bo"})
    assert ada.post("games/1/discard").status_code == 403
    assert bo.ask("games/1/seats/1/resign", {})["seats"][1]["open"] and ada.post("games/1/discard").is_success
    ada.move(ada.new_game("Ada", ["club"], env="Yahtzee-v0"), throw=True)
    assert ada.post("games/2/discard").status_code == 403


def test_a_failing_agent_is_replaced_and_no_guest_hears_of_its_file(host):
    Path("secret.py").write_text("def agent(observation, mask):\n    raise RuntimeError")
    ada, key = host.guest("Ada"), host.host.roster.add_typed("secret.py", host.room.offers.games[4])
    ada.new_game([key], "Ada", env="Yahtzee-v0")
    game = ada.ask("games/1/advance", {"version": 0, "skip": True})
    assert (game["mover"], game["seats"][0]["agent"], "RuntimeError" in str(game)) == (1, "club", False)


def test_hints_between_people_are_by_agreement(host):
    ada, _ = host.guest("Ada"), host.guest("Bo")
    for agreed in (False, True):
        game = host.ask(
            "games", GENERAL | {"seats": [{"person": "Ada"}, {"person": "Bo"}, {"agent": "club"}], "hints": agreed}
        )
        game = ada.move(game, throw=True)
        assert (game["hints"], ada.post(f"games/{game['id']}/hint", json={"version": 1}).is_success) == (agreed, agreed)


def test_a_guests_games_streams_and_costly_requests_are_limited(host):
    ada, bo = host.guest("Ada"), host.guest("Bo")
    statuses = [ada.post("games", json=GENERAL | {"seats": [{"person": "Ada"}]}).status_code for _ in range(7)]
    assert statuses == [200] * limits.MOST_GAMES + [429] * 2
    with ThreadPoolExecutor(limits.MOST_STREAMS + 1) as pool:
        waiting = [pool.submit(ada.get, "games/1/next?after=0") for _ in range(limits.MOST_STREAMS + 1)]
        while not any(answer.done() for answer in waiting):
            time.sleep(0.01)
        host.ask("guests/1/revoke", {})
        host.ask("games/1/seats/0/agent", {"agent": "club"})
        assert sorted(answer.result().status_code for answer in waiting) == [401] * limits.MOST_STREAMS + [429]
    assert any(bo.get("players/2").status_code == 429 for _ in range(200))
    assert bo.get("games/1").is_success and host.get("players/2").is_success


def test_behind_a_proxy_links_and_origins_are_the_public_ones():
    with open_table(shared=True, public_url="HTTPS://Table.Example.test:443/dice/") as host:
        assert re.fullmatch(r"https://table\.example\.test/dice/enter/#/[\w-]{32}", host.ask("sharing")["invitation"])
        assert host.post("options", json={}, headers={"origin": "https://table.example.test"}).is_success
        entered = httpx.get(f"http://127.0.0.1:{host.port}/enter/{host.token}", trust_env=False)
        assert (entered.headers["location"], "Secure" in entered.headers["set-cookie"]) == ("../", True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--share", "my-laptop"], "takes an address"),
        (["--share", "127.0.0.1", "--terminal"], "contradicts"),
        (["--public-url", "https://example.test"], "needs --share"),
        (["--share", "127.0.0.1", "--port", "0", "--public-url", "example.test"], "looks like"),
    ],
)
def test_bad_flags(command, words, cause):
    status, _, error = command("play", "--no-browser", "--data", "data", *words)
    assert status == 2 and cause in error


def test_the_local_address_is_that_of_a_home_network(monkeypatch):
    found = {"lo": "127.0.0.1", "docker": "172.17.0.1", "down": "192.168.0.9", "wifi": "10.1.2.3"}
    monkeypatch.setattr("psutil.net_if_stats", lambda: {name: Record(isup=name != "down") for name in found})
    monkeypatch.setattr(
        "psutil.net_if_addrs", lambda: {name: [Record(family=2, address=found[name])] for name in found}
    )
    assert addresses.local_address() == "10.1.2.3"
    for virtual in ({"VirtualBox Host-Only Network": "192.168.56.7"}, {"Ethernet 2": "192.168.56.1"}):
        found |= virtual
        assert addresses.local_address() == "10.1.2.3"
        found.popitem()
    del found["wifi"], found["docker"]
    with pytest.raises(UserError, match="no address in a local network"):
        addresses.local_address()


def test_no_guest_takes_the_hosts_name_and_none_is_awaited_without_a_seat(host):
    host.new_game("Player")
    with pytest.raises(AssertionError, match="another player has that name"):
        host.guest("player")
    for name, agent in (("Zoe", "nobody"), ("Yan", "club")):
        host.post("games", json=GENERAL | {"seats": [{"guest": name}, {"agent": agent}]})
    host.ask("games/2/discard", {})
    assert host.new_game("Zoe", "Yan")["yours"] == [0, 1]


def test_a_game_that_a_guest_has_left_waiting_still_counts(host):
    ada = host.guest("Ada")
    for _ in range(limits.MOST_GAMES):
        ada.ask(f"games/{ada.new_game('Ada', None)['id']}/seats/0/resign", {})
    assert ada.post("games", json=GENERAL | {"seats": [{"person": "Ada"}]}).status_code == 429
