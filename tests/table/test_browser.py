"""The page, in a real Chromium."""

import itertools
import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from support import ROOT
from support.browser import PHONE, PROMINENT, button, click_on, play_by_mouse, record

from agents.games.texts import LANGUAGES, Texts
from agents.system.user_code import run_file
from general_env import BOXES


def dice(page):
    return [die.get_attribute("aria-label") for die in page.locator(".die").all()]


def sit_down(page, table, *seats, **settings):
    game = table.new_game(*seats, **settings)
    page.goto(f"/#/game/{game['id']}")
    expect(page.locator(".card")).to_be_visible()
    return game


def set_option(page, label, value):
    page.goto("/#/options")
    with page.expect_response("**/api/lobby"), page.expect_response("**/api/options"):
        control = page.get_by_role("checkbox" if isinstance(value, bool) else "combobox", name=label)
        control.set_checked(value) if isinstance(value, bool) else control.select_option(value)


def test_a_whole_duel_by_mouse_with_its_review_and_rematch(page, table, solved_duel):
    set_option(page, "pace", "instant")
    page.get_by_role("link", name="New game").click()
    expect(page.locator(".levels")).to_contain_text("160 points, 100.0% of perfect")
    page.get_by_label("Name at seat 1").fill("<img src=x> Ada")
    page.get_by_label("Seat 2", exact=True).select_option("selfplay")
    button(page, "Start the game").click()
    for _ in BOXES:
        button(page, "Roll").click()
        expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
        page.locator(".offer").first.click()
        button(page, re.compile(r"^Write \d+ in")).click()
        expect(page.locator(".confirmation button")).to_have_count(0)
    expect(page.locator("h1")).to_have_text(f"Self-play net wins with {table.ask('games/1')['scores'][1]} points")
    expect(page.locator(".standings")).to_contain_text("After round 10")
    expect(page.locator(".chart")).to_contain_text("<img src=x> Ada 0.0%")
    assert page.locator("main img").count() == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert json.loads(download.value.path().read_text())["winners"] == [1]

    page.get_by_role("link", name="Review").click()
    page.get_by_text("What Self-play net thought").click()
    expect(page.locator(".thought").first).to_contain_text("%")
    *parts, result = (
        float(text.rstrip("%")) for text in page.locator(".account").first.locator("dd").all_inner_texts()
    )
    assert sum(parts) == pytest.approx(result, abs=1e-9)
    page.get_by_role("link", name="Back to the table").click()
    button(page, "Rematch").click()
    expect(page.locator(".card thead th").first).to_have_text("Self-play net")


def test_a_whole_game_by_keyboard(page, table):
    sit_down(page, table, "Ada", env="Wuerfelpoker-v0")
    for number in range(1, 11):
        expect(page.locator(".turn")).to_have_text(f"Round {number}")
        page.keyboard.press("r")
        expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
        held = dice(page)[1]
        assert re.fullmatch("Die 2: (9|10|J|Q|K|A)", held)
        page.keyboard.type("2r")
        expect(page.get_by_text("Throw 2 of 3")).to_be_visible()
        assert dice(page)[1] == held
        while not page.locator(".offer:focus").count():
            page.keyboard.press("Tab")
        for key in ("Enter", "Escape", "Enter"):
            page.keyboard.press(key)
        for _ in range(5):  # Held down, it must not go on to roll.
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
    expect(page.locator("h1")).to_contain_text("Ada finishes with")


def test_held_dice_move_up_and_a_reload_a_double_click_or_a_stale_tab_throws_nothing(page, table):
    sit_down(page, table, "Ada")
    button(page, "Roll").dblclick(delay=150)
    expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
    thrown, die = dice(page), page.locator(".die").nth(2)
    page.reload()
    expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
    assert dice(page) == thrown
    before = die.bounding_box()
    die.click()
    expect(die).to_have_attribute("aria-pressed", "true")
    assert (die.bounding_box()["x"], die.bounding_box()["y"] < before["y"] - 50) == (before["x"], True)
    table.move(table.ask("games/1"), hold=[])
    button(page, "Roll").click()
    expect(page.get_by_role("alert")).to_contain_text("The game has moved on")
    expect(page.get_by_text("Throw 2 of 3")).to_be_visible()


def test_auto_roll_quick_points_and_no_coach(page, table):
    for label, value in (("Auto roll", True), ("Quick points", True), ("Coach", False)):
        set_option(page, label, value)
    sit_down(page, table, "Ada")
    page.locator(".offer").first.click()
    expect(page.locator(".turn")).to_contain_text(re.compile("Round 2.*Throw 1"))
    assert button(page, "Hint").count() == page.locator(".chart").count() == 0


def test_agents_move_one_at_a_time_unless_skipped(page, table):
    set_option(page, "pace", "slow")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    sit_down(page, table, ["club"], ["club"], "Ada")
    expect(page.locator("h1")).to_have_text("Club player 1 to move")
    page.clock.run_for(2000)
    expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
    assert table.ask("games/1")["version"] == 1
    button(page, "Skip ahead").click()
    expect(page.locator("h1")).to_have_text("Ada to move")


def test_a_hint_an_achievement_and_a_mistake_tried_again(page, table):
    game = table.new_game("Ada", env="Wuerfelpoker-v0")
    table.arrange(game, dice=[6, 2, 4, 3, 5])
    page.goto("/")
    button(page, "Hint").click()
    expect(page.locator(".ranking tbody tr").first).to_contain_text("Straight for 25")
    page.locator(".offer.suggested").click()
    button(page, "Write 25 in Straight").click()
    expect(page.get_by_role("alert")).to_have_text("Achievement for Ada: A served straight")
    table.finish(table.ask("games/1"))
    page.get_by_role("link", name="Players").click()
    expect(page.locator(".achievements .earned")).to_contain_text("A served straight")
    expect(page.locator(".chart .ring")).to_have_count(1)
    page.get_by_role("link", name="Try past mistakes again").click()
    page.locator(".offer").first.click()
    expect(page.get_by_text("It will come up again")).to_be_visible()


def test_house_rules_advice_and_freestyle(page, table):
    page.goto("/")
    page.get_by_text("House rules").click()
    page.get_by_label("Straight: Plain").fill("30")
    page.get_by_label("Throws in a turn").select_option("4")
    page.get_by_label("1-2-3-4-6").uncheck()
    button(page, "Remove seat 2").click()
    button(page, "Start the game").click()
    expect(page.locator(".rules")).to_contain_text(re.compile("up to 4.*Straight: .*1.3.4.5.6.*30, or 35 when served"))
    assert len(table.ask("games/1")["rules"]["straights"]) == 5

    page.get_by_role("link", name="Advice").click()
    button(page, "Ask the coach").click()
    expect(page.locator(".ranking tbody tr").first).to_contain_text("hold 3 3")
    page.get_by_label("Your card: Twos").fill("3")
    expect(page.locator(".ranking")).to_have_count(0)
    page.reload()
    button(page, "Ask the coach").click()
    expect(page.get_by_role("alert")).to_contain_text("Twos holds 0, 2, 4")

    page.get_by_role("link", name="Freestyle").click()
    expect(page.locator(".tray")).to_be_visible()
    page.get_by_role("combobox").focus()
    page.get_by_role("combobox").select_option(label="Würfelpoker")
    expect(button(page, "Roll")).to_be_focused()
    page.keyboard.press("r")
    button(page, re.compile(r"Die 1: \w+$")).click()
    for _ in range(4):  # There is no limit on throws.
        with page.expect_response("**/api/freestyle") as answer:
            button(page, "Roll").click()
    assert answer.value.json()["locked"] == [True, False, False, False, False]
    assert page.locator(".card").count() == 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_screen_fits_a_phone_and_labels_its_controls(page, table, language):
    text = Texts(language)
    table.finish(table.new_game("A" * 40, ["ppo"], *[["club"]] * 6))
    page.set_viewport_size(PHONE)
    set_option(page, "Language", language)
    screens = {
        "review/1": ".account",
        "game/1": ".card",
        "new": ".seats",
        "players": ".achievements",
        "practice/1": ".card",
    }
    for screen, landmark in (
        screens | {"advice": ".entry", "freestyle": ".tray", "options": "#pace", "board": ".scoreboard"}
    ).items():
        page.goto(f"/#/{screen}")
        expect(page.locator(landmark).first).to_be_visible()
        expect(page.get_by_role("link", name=text("menu.new"))).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, screen
        spoken = page.locator("body").aria_snapshot()
        assert not re.search(r"- (button|link|combobox|textbox|spinbutton|checkbox|img|progressbar)(?! \")", spoken), (
            screen
        )
        assert "undefined" not in spoken
    assert page.locator("html").get_attribute("lang") == language


@pytest.mark.parametrize(("title", "shorter"), [("Conquest (isles)", None), ("Orders (island)", "Rounds")])
def test_a_game_on_a_map_by_mouse_to_its_end(page, table, title, shorter):
    set_option(page, "pace", "instant")
    page.get_by_role("link", name="New game").click()
    page.get_by_role("combobox", name="Game").select_option(label=title)
    expect(page.locator("details")).not_to_contain_text("Straights")
    if shorter:
        page.get_by_text("House rules").click()
        page.get_by_label(shorter).fill("1")
    page.get_by_label("Seat 2", exact=True).select_option("selfplay")
    button(page, "Start the game").click()
    expect(page.locator(PROMINENT).first).to_be_visible()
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
    set_option(page, "pace", "instant")
    page.get_by_role("link", name="New game").click()
    page.get_by_role("combobox", name="Game").select_option(label="Conquest for two to six (isles)")
    page.get_by_label("your own map").set_input_files("ring.map")
    expect(page.locator("main")).to_contain_text("'Lost' has no territory, and is dropped")
    for _ in range(2):
        button(page, "Add a seat").click()
    page.get_by_label("Seat 2", exact=True).select_option("")
    for seat, name in enumerate(("Ada", "Bo"), start=1):
        page.get_by_label(f"Name at seat {seat}").fill(name)
    button(page, "Start the game").click()
    expect(page.locator(".map-board .side")).to_have_count(4)
    rng = np.random.default_rng(0)
    for action, line in (
        ("offer", "Ada offers Bo an alliance"),
        ("accept", "Bo accepts, and is now allied with Ada"),
        ("renounce", "Bo renounces the alliance with Ada"),
    ):
        wanted = page.locator(f".choices [data-action={action}]").first
        play_by_mouse(page, rng, until=wanted)
        wanted.click()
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


def test_what_is_damaged_is_named_and_can_be_discarded(page, table):
    for _ in range(23):
        table.move(table.move(table.new_game("Ada"), throw=True), record="ones")
    Path("runs/mine").mkdir(parents=True)
    Path("runs/mine/summary.json").write_text("{")
    with table.host.database.transaction(write=True) as db:
        db.execute("UPDATE games SET seats = '[{' WHERE id = 23")
        db.execute("UPDATE moves SET move = '{' WHERE game = 22")
        db.execute("INSERT INTO options VALUES ('pace', '')")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/#/game/22")
    expect(page.locator("main")).to_contain_text("game 22 is damaged")
    button(page, "Discard").click()
    damaged = page.locator(".panel", has=page.get_by_role("heading", name="Damaged")).get_by_role("listitem")
    expect(damaged).to_contain_text(["Game 23", "The agents' pace", "summary.json"])
    for left in (2, 1):
        damaged.get_by_role("button").first.click()
        expect(damaged).to_have_count(left)
    page.get_by_text("Earlier games").click()
    page.locator("details .links a").click()
    expect(page).to_have_url(re.compile("#/game/1$"))


def test_a_whole_game_of_yahtzee_with_a_forced_joker(page, table):
    game = sit_down(page, table, "Ada", env="Yahtzee-v0")
    for box, note in (
        ("Yahtzee for 50", ""),
        ("Fours for 20", "only in the box of"),
        ("Large straight for 40", "joker"),
    ):
        table.arrange(game, dice=[4] * 5)
        page.reload()
        expect(page.locator(".notes")).to_contain_text(note)
        expect(page.locator(".offer")).to_have_count({"Y": 13, "F": 1, "L": 6}[box[0]])
        record(page, button(page, box))
    expect(page.locator(".card .bonus")).to_have_text(["Upper bonus20/63", "Extra bonus200"])
    for _ in range(10):
        button(page, "Roll").click()
        record(page, page.locator(".offer").first)
    points = sum(table.ask("games/1")["position"]["cards"][0].values())
    expect(page.locator("h1")).to_have_text(f"Ada finishes with {points + 200} points")


def test_new_game_takes_a_bundled_card_or_ones_own(page, table):
    page.goto("/#/new")
    page.get_by_label("Game", exact=False).first.select_option(label="Kniffel")
    expect(page.locator(".levels")).to_contain_text("246 points, 100.0% of perfect")
    Path("ours.yaml").write_text("boxes: [sixes, constructor]")
    page.get_by_label("your own card").set_input_files("ours.yaml")
    expect(page.locator(".file-problem")).to_contain_text("ours.yaml, line 1")
    Path("ours.yaml").write_text("boxes: [{name: constructor, needs: one_pair}, chance]")
    page.get_by_label("your own card").set_input_files("ours.yaml")
    expect(page.locator("option:checked").first).to_have_text("ours.yaml")
    button(page, "Start the game").click()
    button(page, "Roll").click()
    expect(page.locator(".card tbody th")).to_have_text(["Constructor", "Chance"])
    expect(page.locator(".offer")).to_have_count(2)


def test_a_game_in_plain_python_is_played_by_its_buttons(own_registry, page, table):
    run_file(ROOT / "examples/pig.py")
    set_option(page, "pace", "instant")
    page.goto(f"/#/game/{table.new_game('Ada', ['club'], env='Pig-v0', goal=2)['id']}")
    expect(page.locator(".plain-board")).to_contain_text("You have 0, against 0.")
    expect(page.locator(".choices button")).to_have_text(["roll"])
    button(page, "roll").click()
    expect(page.locator("h1")).to_contain_text("wins with")


def test_new_game_points_at_a_folded_mistake_and_remembers_the_last_table(page, table):
    page.goto("/#/new")
    page.get_by_text("House rules").click()
    page.get_by_label("Straight: Served").fill("50")
    page.get_by_label("Straight: Plain").fill("")
    page.get_by_text("House rules").click()
    button(page, "Add a seat").click()
    button(page, "Start the game").click()
    page.get_by_label("Straight: Plain").fill("31")
    button(page, "Start the game").click()
    expect(page.locator(".rules")).to_contain_text("31, or 50 when served")
    page.get_by_role("link", name="New game").click()
    expect(page.locator(".seats li")).to_have_count(3)
    expect(page.get_by_label("Straight: Plain")).to_have_value("31")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Discard").click()
    expect(button(page, "Discard")).to_have_count(0)
    page.get_by_role("link", name="Table").click()
    expect(page.locator("h1")).to_have_text("New game")


def test_history_names_whom_one_beat_and_a_failed_hint_leaves_the_board(page, table):
    others = dict.fromkeys(BOXES[1:], 0)
    cards = [others | {"sixes": sixes} for sixes in (18, 30, 6)]
    table.finish(table.arrange(table.new_game("Ada", "Bo", "Cy"), cards=cards))
    page.goto("/#/players/1")
    expect(page.get_by_role("link", name="Won against Cy. Lost against Bo")).to_be_visible()
    page.set_viewport_size(PHONE)
    sit_down(page, table, "Ada")
    button(page, "Roll").click()
    page.locator(".die").first.click()
    page.route("**/hint", lambda route: route.abort())
    button(page, "Hint").click()
    expect(page.get_by_role("alert")).to_contain_text("closed")
    expect(page.locator(".die").first).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("Throws left: 2")).to_be_in_viewport()


def test_the_set_up_takes_one_click_and_a_turn_of_five_conquests_at_most_twenty(page, table):
    set_option(page, "pace", "slow")
    game, clicks = table.new_game("Ada", ["club"], env="Conquest-v1"), []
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
