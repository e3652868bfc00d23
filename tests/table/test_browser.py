"""The page, in a real Chromium."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import ROOT
from support.browser import PHONE, button, record, set_option, sit_down

from agents.games.texts import LANGUAGES, Texts
from agents.system.user_code import run_file
from general_env import BOXES


def dice(page):
    return [die.get_attribute("aria-label") for die in page.locator(".die").all()]


def test_a_whole_duel_by_mouse_with_its_review_and_rematch(page, table, small_duel):
    set_option(page, "pace", "instant")
    page.get_by_role("link", name="New game").click()
    expect(page.locator(".levels")).to_contain_text("160 points, 100.0% of perfect")
    page.get_by_role("combobox", name="Game").select_option(label="Mini")
    page.get_by_label("Name at seat 1").fill("<img src=x> Ada")
    page.get_by_label("Seat 2", exact=True).select_option("expert")
    button(page, "Start the game").click()
    for _ in small_duel["boxes"]:
        button(page, "Roll").click()
        expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
        record(page, page.locator(".offer").first)
    expect(page.locator("h1.ended")).to_be_visible()
    expect(page.locator("h1")).to_have_text(f"Expert wins with {table.ask('games/1')['scores'][1]} points")
    expect(page.locator(".standings")).to_contain_text("After round 3")
    expect(page.locator(".chart")).to_contain_text("<img src=x> Ada 0.0%")
    assert page.locator("main img").count() == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert json.loads(download.value.path().read_text())["winners"] == [1]

    page.get_by_role("link", name="Review").click()
    expect(page.locator(".account").first).to_contain_text("%")
    *parts, result = (
        float(text.rstrip("%")) for text in page.locator(".account").first.locator("dd").all_inner_texts()
    )
    assert sum(parts) == pytest.approx(result, abs=1e-9)
    page.get_by_role("link", name="Back to the table").click()
    button(page, "Rematch").click()
    expect(page.locator(".card thead th").first).to_have_text("Expert")

    last_round = table.arrange(table.new_game("Ada", ["selfplay"]), cards=[dict.fromkeys(BOXES[1:], 0)] * 2)
    page.goto(f"/#/review/{table.finish(last_round)['id']}")
    page.get_by_text("What Self-play net thought").click()
    expect(page.locator(".thought").first).to_contain_text("%")


def test_a_whole_game_by_keyboard(page, table):
    sit_down(page, table, "Ada", env="Wuerfelpoker-v0", boxes=["fives", "sixes"])
    for number in (1, 2):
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
    page.route("**/next?*", lambda route: None)  # So no news reaches it.
    page.reload()
    expect(page.get_by_text("Throw 1 of 3")).to_be_visible()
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
    sit_down(page, table, ["club"], ["club"], "Ada")
    expect(page.locator("h1")).to_have_text("Club player 1 to move")
    table.ask("games/1/advance", {"version": 0})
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
    page.get_by_text("House rules", exact=True).click()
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
    page.set_viewport_size({"width": 360, "height": 700})
    set_option(page, "Language", language)
    screens = {
        "review/1": ".account",
        "game/1": ".card",
        "new": ".seats",
        "players": ".achievements",
        "practice/1": ".card",
    }
    for screen, landmark in (
        screens
        | {
            "advice": ".entry",
            "freestyle": ".tray",
            "options": "#pace",
            "board": ".scoreboard",
            "strategy": ".first-throws",
        }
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


def test_yahtzee_with_a_forced_joker_to_its_end(page, table):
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
    zeros = dict.fromkeys(set(game["boxes"]) - {"chance"}, 0)
    table.arrange(game, cards=[zeros | table.ask("games/1")["position"]["cards"][0]])
    page.reload()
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
    expect(page.locator("option:checked").first).to_have_text("ours")
    button(page, "Start the game").click()
    button(page, "Roll").click()
    expect(page.locator(".card tbody th")).to_have_text(["Constructor", "Chance"])
    expect(page.locator(".offer")).to_have_count(2)


def test_a_game_in_plain_python_is_played_by_its_buttons(own_registry, page, table):
    run_file(ROOT / "examples/pig.py")
    table.ask("options", {"pace": "instant"})
    page.goto(f"/#/game/{table.new_game('Ada', ['club'], env='Pig-v0', goal=2)['id']}")
    expect(page.locator(".plain-board")).to_contain_text("You have 0, against 0.")
    expect(page.locator(".choices button")).to_have_text(["roll"])
    button(page, "roll").click()
    expect(page.locator("h1")).to_contain_text("wins with")


def test_new_game_points_at_a_folded_mistake_and_remembers_the_last_table(page, table):
    page.goto("/#/new")
    page.get_by_text("House rules", exact=True).click()
    page.get_by_label("Straight: Served").fill("50")
    page.get_by_label("Straight: Plain").fill("")
    page.get_by_text("House rules", exact=True).click()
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


def test_history_names_whom_one_beat_and_a_late_hint_leaves_the_held_dice(page, table):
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
    expect(page.locator("#working")).to_contain_text("does not answer")
    page.unroute("**/hint")
    expect(page.locator(".ranking")).to_be_visible()
    expect(page.locator(".die").first).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("Throws left: 2")).to_be_in_viewport()
