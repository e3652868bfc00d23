"""Records release-1.1/table/ for record_release_1_1.py: a shared table's database, its links, and its answers."""

import base64
import contextlib
import shutil
import tempfile
from pathlib import Path

import numpy as np
from recording import write_json
from support.table import open_table
from table_play import PUBLIC_URL, answer_to, play_on, visitors_of

from agents.table.access import RULES

# Yahtzee's bonuses and joker, on a card that is solved in a moment. Its duels have no solution to wait for.
SHORT_YAHTZEE = {
    "boxes": [
        "fives",
        "sixes",
        {"name": "full_house", "scores": 25},
        {"name": "five_of_a_kind", "scores": 50},
        "chance",
    ],
    "upper_bonus": {"at": 22, "points": 35},
}
YAHTZEE = {"env": "Yahtzee-v0", **SHORT_YAHTZEE}
CONQUEST = {"env": "Conquest-v1", "map": "generated-12-1", "setup": "random", "starting_extra": 0, "max_turns": 6}
GUESTS = ("Ana", "Bo", "Cy", "Dee")  # Zoë sits at the host's screen.


def invite_guests(table):
    """Gives each link's token, by its holder."""
    invitation = table.ask("sharing")["invitation"].rpartition("/")[2]
    with visitors_of(table, {"invited": invitation}) as visitors:
        guests = {name: visitors["invited"].ask("guests", {"name": name})["token"] for name in GUESTS}
    return {"host": table.token, "invited": invitation, **guests}


def play_games(visitors):
    """Gives each game's number by a name. None is left on an agent's turn, since it would go on by itself."""
    rng, host = np.random.default_rng(0), visitors["host"]
    ana, bo = visitors["Ana"], visitors["Bo"]
    players = {guest["name"]: guest["id"] for guest in host.ask("sharing")["guests"]}

    def finished(game):
        return play_on(visitors, game["id"], rng)

    def stopped(until, game):
        if (game := play_on(visitors, game["id"], rng, until))["mover"] is None:
            raise SystemExit(f"game {game['id']} ended before its position came up")
        return game

    def may(game, action):
        return any(choice["move"]["action"] == action for choice in game["position"]["choices"])

    def midway(game):
        return game["mover"] == 0 and game["position"]["round"] > 1 and not game["formality"]

    def dice_held(game):
        return midway(game) and game["position"]["roll"] == 2

    def holds_a_card(game):
        return bool(game["position"]["hand"]) and may(game, "pass")

    host.ask("options", {"language": "es", "quick_points": True, "pace": "instant"})
    mini = next(card["rules"] for card in host.ask("lobby")["cards"] if len(card["rules"]["boxes"]) == 3)
    bo.hint(hinted := stopped(midway, host.new_game("Bo", ["club"], **YAHTZEE)))
    games = {
        "hinted": finished(hinted),
        "a guest's": finished(ana.new_game("Ana", ["ppo"], env="Yahtzee-v0")),
        "judged in points": finished(host.new_game("Zoë", "Ana", **mini)),
        "of a removed player": finished(host.new_game("Dee", ["beginner"], **YAHTZEE)),
        "conquest": finished(host.new_game("Ana", "Zoë", ["club"], **CONQUEST)),
    }
    resigned = stopped(midway, host.new_game("Ana", "Cy", ["club"], env="Generala-v0", rolls=1))
    games["resigned"] = finished(visitors["Cy"].ask(f"games/{resigned['id']}/seats/1/resign", {}))
    given_up = stopped(lambda game: game["version"] > 8, host.new_game("Bo", ["club"], env="Orders-v0", map="island"))
    games["given up"] = bo.ask(f"games/{given_up['id']}/seats/0/resign", {})

    with_hints = {"env": "Yahtzee-v0", "rules": SHORT_YAHTZEE, "seats": [{"person": "Bo"}, {"person": "Ana"}]}
    games["dice held"] = stopped(dice_held, host.ask("games", with_hints | {"hints": True}))
    games["open seats"] = bo.new_game("Bo", None, None, env="Yahtzee-v0", **hinted["rules"])
    abandoned = stopped(midway, host.new_game("Ana", "Cy", **YAHTZEE))
    games["handed over"] = host.ask(f"games/{abandoned['id']}/seats/1/agent", {"agent": "club"})
    conquest = host.new_game("Bo", "Ana", ["club"], **CONQUEST)
    games["half-made move"] = stopped(lambda game: game["mover"] == 1 and may(game, "back"), conquest)
    games["hidden hands"] = stopped(holds_a_card, host.new_game("Ana", "Bo", env="Orders-v0", map="alpine", rounds=2))

    host.ask(f"guests/{players['Cy']}/revoke", {})
    host.ask(f"players/{players['Dee']}/remove", {})
    return {name: game["id"] for name, game in games.items()}


def ask_everything(visitors, links, games):
    """`exact` is false for an answer that is drawn by chance, measured, or a matter of looks."""
    asked, path = [], {name: f"games/{number}" for name, number in games.items()}

    def ask(visitor, path, body=None, *, exact=True):
        request = {"visitor": visitor, "path": path, "body": body, "exact": exact}
        status, answer = answer_to(visitors, request)
        is_left_out = isinstance(answer, str) and not exact
        asked.append(request | {"status": status, "answer": "" if is_left_out else answer})
        return answer

    def refused(visitor, path, body=None):
        ask(visitor, path, body, exact=False)
        if asked[-1]["status"] < 400:
            raise SystemExit(f"{visitor} was allowed {path}")

    # What was stored, as each link sees it.
    players = {player["name"]: f"players/{player['id']}" for player in ask("host", "lobby")["players"]}
    ask("invited", "lobby")
    ask("Ana", "games")
    ask("host", "sharing")
    ask("host", "sharing/invitation.svg", exact=False)
    ask("Ana", f"../enter/{links['Ana']}")
    for name, player in players.items():
        ask(name if name in ("Ana", "Bo") else "host", player)
    shown = {name: ask("Ana", path[name]) for name in games}
    for visitor in ("host", "Bo"):
        ask(visitor, path["hidden hands"])
        ask(visitor, path["half-made move"])
    ask("Bo", "scoreboard")
    ask("Bo", "scoreboard.csv", exact=False)
    for name in ("hinted", "judged in points"):
        ask("Bo", f"{path[name]}/review")
    ask("Ana", f"{path['dice held']}/chart")
    ask("Ana", f"{path['conquest']}/artwork", exact=False)
    ask("Ana", f"{path['handed over']}/next?after=0")
    for visitor in ("Cy", "Dee", "invited"):
        refused(visitor, "games")
    refused("Ana", "sharing")
    refused("Ana", players["Bo"])
    refused("Ana", f"{path['open seats']}/discard", {})

    # These moves throw no dice that the answer shows, so they bring out what was stored and hidden.
    def at(name, **body):
        return {"version": shown[name]["version"], **body}

    mistake = ask("Bo", f"{players['Bo']}/mistake")
    ask(
        "Bo", f"mistakes/{mistake['id']}/tries", {"move": {"record": next(iter(mistake["game"]["position"]["offers"]))}}
    )
    ask("Bo", f"{path['dice held']}/hint", at("dice held"))
    record = at("dice held", move={"record": next(iter(shown["dice held"]["position"]["offers"]))})
    refused("Ana", f"{path['dice held']}/moves", record)
    ask("Bo", f"{path['dice held']}/moves", record)
    ask("Ana", f"{path['half-made move']}/moves", at("half-made move", move={"action": "back"}))
    mover = shown["hidden hands"]["seats"][shown["hidden hands"]["mover"]]["name"]
    ask(mover, f"{path['hidden hands']}/moves", at("hidden hands", move={"action": "pass"}))
    ask("Ana", f"{path['open seats']}/seats/1/take", {"person": "Ana"})
    ask("host", f"{path['open seats']}/seats/2/agent", {"agent": "beginner"})
    ask("Ana", f"{path['handed over']}/seats/0/resign", {})

    # What is new, and what needs nothing that was stored.
    ask("Ana", f"{path['judged in points']}/rematch", {})
    new = ask("Ana", "games", {"env": "Yatzy-v0", "seats": [{"person": "Ana"}, {"open": True}], "hints": True})
    ask("Ana", f"games/{new['id']}/discard", {})
    ask("host", "options", {"auto_roll": True})
    card = {"env": "Yahtzee-v0", "rules": SHORT_YAHTZEE}
    ask("host", "rules", {"env": "General-v0", "name": "ours.yaml", "content": base64.b64encode(b"rolls: 2").decode()})
    ask("host", "strengths", card, exact=False)
    ask("host", "freestyle", card | {"position": {"dice": [1, 2, 3, 4, 5], "hold": [0]}}, exact=False)
    ask("host", "advice", card | {"position": {"dice": [2, 5, 5, 6, 6], "roll": 1, "cards": [{"fives": 15}]}})
    ask("invited", "guests", {"name": "Eli"}, exact=False)
    ask("host", f"{players['Zoë']}/rename", {"name": "Zoé"})
    ask("host", f"{players['Cy']}/remove", {})
    ask("host", f"guests/{players['Bo'].removeprefix('players/')}/revoke", {})
    refused("Bo", "games")
    ask("host", "sharing/renew", {"link": "invited"}, exact=False)
    refused("invited", "lobby")
    return asked


def record_table():
    folder = Path("table").absolute()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        with open_table(folder, shared=True, public_url=PUBLIC_URL) as table:
            links = invite_guests(table)
            with visitors_of(table, links) as visitors:
                games = play_games(visitors)
        copy = shutil.copytree(folder, "copy")
        with open_table(copy, shared=True, public_url=PUBLIC_URL) as table, visitors_of(table, links) as visitors:
            exports = {number: table.ask(f"games/{number}/export") for number in games.values()}
            asked = ask_everything(visitors, links, games)
    write_json("table/links.json", links)
    write_json("table/exports.json", exports)
    write_json("table/requests.json", asked)
    # At a shared table, agents move before anyone can ask them to. The first release's requests have that route.
    write_json("table/routes.json", [route.split() for route in RULES if not route.endswith("/advance")])
