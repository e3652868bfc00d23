"""The games on a map, in a real Chromium."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import PROMINENT, button, click_on, play_by_mouse

NEAR_THE_END = {
    "Conquest (isles)": {  # Each has a turn left, and the first begins with a set of cards.
        "phase": 1,
        "turns_left": 2,
        "armies": [[1] * 6 + [0] * 6, [0] * 6 + [1] * 6],
        "reserve": [1, 0],
        "hand": [[3, 0, 0], [0, 0, 0]],
        "hand_sizes": [3, 0],
    },
    "Orders (island)": {"commanders": [2, 2]},
}


@pytest.mark.parametrize("title", NEAR_THE_END)
def test_a_game_on_a_map_by_mouse_to_its_end(page, table, title):
    table.ask("options", {"pace": "instant"})
    page.goto("/#/new")
    page.get_by_role("combobox", name="Game").select_option(label=title)
    expect(page.locator("details")).not_to_contain_text("Straights")
    if title.startswith("Orders"):
        page.get_by_text("House rules", exact=True).click()
        page.get_by_label("Rounds").fill("1")
    page.get_by_label("Seat 2", exact=True).select_option("selfplay")
    button(page, "Start the game").click()
    expect(page.locator(PROMINENT).first).to_be_visible()
    table.arrange(table.ask("games/1"), **NEAR_THE_END[title])
    page.reload()
    button(page, "Hint").click()
    expect(page.locator(".ranking")).to_contain_text("These are estimates")
    play_by_mouse(page, np.random.default_rng(0), until=page.locator("h1.ended"))
    assert table.ask("games/1")["winners"] and page.locator(".log li").count()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("main")).to_contain_text("The chances are a network's estimates")
    page.get_by_role("link", name="Players").click()
    expect(page.get_by_text("Games finished: 1.")).to_be_visible()


def test_four_play_conquest_on_their_own_map_to_its_end_with_an_alliance_made_and_renounced(page, table):
    ring = (f"Isle {n},{100 * (n % 4)},{100 * (n // 4)},Ring,Isle {(n + 1) % 8},Isle {(n + 4) % 8}" for n in range(8))
    Path("ring.map").write_text("\n".join(["[Continents]", "Ring=1", "Lost=2", "[Territories]", *ring, ";" * 20_000]))
    table.ask("options", {"pace": "instant"})
    page.goto("/#/new")
    page.get_by_role("combobox", name="Game").select_option(label="Conquest (isles)")
    page.get_by_label("your own map").set_input_files("ring.map")
    expect(page.locator("main")).to_contain_text("'Lost' has no territory, and is dropped")
    for _ in range(2):
        button(page, "Add a seat").click()
    page.get_by_label("Seat 2", exact=True).select_option("")
    for seat, name in enumerate(("Ada", "Bo"), start=1):
        page.get_by_label(f"Name at seat {seat}").fill(name)
    button(page, "Start the game").click()
    expect(page.locator(".map-board .side")).to_have_count(4)
    # Ada's one foe next door is the last seat, on its last isle. The game ends with Bo's turn.
    armies = [[int(owner == seat) for owner in (0, 3, 1, 2, 1, 1, 2, 1)] for seat in range(4)]
    table.arrange(table.ask("games/1"), armies=armies, reserve=[9, 0, 0, 0], phase=1, may_parley=1, turns_left=2)
    page.reload()
    rng = np.random.default_rng(0)
    for action, line in (
        ("offer", "Ada offers Bo an alliance"),
        ("accept", "Bo accepts, and is now allied with Ada"),
        ("renounce", "Bo renounces the alliance with Ada"),
    ):
        wanted = page.locator(f".choices [data-action={action}]").first
        play_by_mouse(page, rng, until=wanted)
        wanted.select_option(label="Bo") if action == "offer" else wanted.click()
        expect(page.locator(".log")).to_contain_text(line)
    expect(page.locator(".map-board")).to_contain_text("Bo has renounced the alliance with Ada")
    play_by_mouse(page, rng, until=page.locator("h1.ended"))
    assert table.ask("games/1")["winners"] and page.get_by_text("Fallen", exact=True).count()


def test_hands_hide_between_turns_on_a_shared_screen(page, table):
    game = table.new_game("Ada", "Bo", env="orders")
    table.arrange(game, hand=[[0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0, 0]], hand_sizes=[1, 1], mover=0, active=0)
    page.goto("/#/game/1")
    for name, card in (("Ada", "Blitz"), ("Bo", "Ambush")):
        expect(page.locator(".question")).to_have_text(f"Pass the screen to {name}.")
        expect(page.locator(".map-board")).not_to_contain_text(re.compile("Blitz|Ambush"))
        expect(button(page, "Hint")).to_have_attribute("aria-disabled", "true")
        button(page, f"I am {name}: show my hand").click()
        expect(page.locator(".playing-card b")).to_have_text([card])
        button(page, "pass").click()


def test_the_set_up_takes_one_click_and_a_turn_of_five_conquests_at_most_twenty(page, table):
    game, clicks = table.new_game("Ada", ["club"], env="Conquest-v1"), []
    game = table.arrange(game, reserve=[4, 4])
    page.goto("/#/game/1")
    page.get_by_label("Armies a click").select_option(label="A click places all")
    click_on(page, game["position"]["choices"][0]["move"]["place"])
    expect(page.locator(".question")).to_contain_text("Armies to place")

    names, borders, path = game["names"], table.host.load(1).adapter.game.borders, [0]
    while len(path) < 6:
        path.append(max(set(borders[path[-1]]) - {*path}, key=lambda place: len(borders[place])))
    table.arrange(game, armies=[[40] + [0] * 41, [0] + [1] * 41], reserve=[7, 0])
    page.reload()
    page.expose_function("count", lambda: clicks.append(1))
    page.evaluate("addEventListener('click', () => count())")

    def answer(question, what):
        expect(page.locator(".question")).to_contain_text(question)
        click_on(page, names[what]) if isinstance(what, int) else button(page, what).click()

    answer("Armies to place", 0)
    answer("How many", "Confirm")
    for source, target in itertools.pairwise(path):
        answer("to attack from", source)
        answer("Pick what to attack", target)
        answer("has fallen", "Confirm")
    answer("to attack from", "stop attacking")
    answer("to move armies from", "end the turn")
    expect(page.locator("h1")).to_have_text("Club player to move")
    assert len(clicks) <= 20 and table.ask("games/1")["scores"][0] == 6


def test_an_attack_goes_on_to_its_stop_and_then_again_with_the_same_pair(page, table):
    game = table.new_game("Ada", "Bo", env="conquest", map="isles")
    table.arrange(game, phase=4, armies=[[14] + [0] * 11, [0] + [90] * 11], reserve=[0, 0])
    page.goto("/#/game/1")
    page.get_by_label("How long to attack").select_option("10")
    click_on(page, "Heather")
    expect(page.locator(".prompt")).to_contain_text(re.compile("Heather, Bo 90.*cannot be picked now"))
    click_on(page, "Gullrock")
    expect(page.locator(".question")).to_contain_text("Pick what to attack")
    click_on(page, "Heather")
    expect(page.locator("[data-mark=Gullrock]")).to_have_text(re.compile("^(9|10)$"))
    page.get_by_label("How long to attack").select_option("1")
    button(page, "attack Heather again").click()
    expect(page.locator("[data-mark=Gullrock]")).to_have_text("1")


def test_a_double_click_on_a_spot_does_not_pick_its_target_too(page, table):
    game = table.arrange(table.new_game("Ada", "Bo", env="orders"), mover=0, active=0)
    spots = [choice["move"] for choice in game["position"]["choices"] if "place" in choice["move"]]
    home = next(move["place"] for move in spots if move["action"] == "paradrop")
    page.goto("/#/game/1")
    expect(page.locator(".land.lit").first).to_be_visible()
    click_on(page, home, click_count=2, delay=150)
    expect(page.locator(".question")).to_contain_text("Paradrop: pick where")
    assert table.ask("games/1")["version"] == 1
