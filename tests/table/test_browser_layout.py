"""What is in view together, on a phone and on a laptop, and a map under the fingers."""

import math
import re
import time

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, TOUCH, WIDE, button, click_on, device, sit_down, spot_of
from support.table import first_choice


@pytest.fixture
def phone(browser, table):
    with device(browser, table.port, **TOUCH) as page:
        yield page


def expect_in_view(page, *selectors):
    for selector in selectors:
        parts = page.locator(selector)
        for part in (parts.first, parts.last):
            expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth - innerWidth]") == [0, 0]


def swipe(page, *fingers):
    """Each finger flicks from one point to another. The events carry their times, so a busy machine is as quick."""
    session, start = page.context.new_cdp_session(page), time.time()
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        points = [{"x": x + (to_x - x) * step / 4, "y": y + (to_y - y) * step / 4} for x, y, to_x, to_y in fingers]
        event = {"type": kind, "touchPoints": [] if kind == "touchEnd" else points, "timestamp": start + step / 125}
        session.send("Input.dispatchTouchEvent", event)


@pytest.mark.parametrize("env_id", ["Yahtzee-v0", "Yatzy-v0"])
def test_the_dice_the_boxes_the_turn_and_the_hint_share_a_phones_screen(phone, table, env_id):
    sit_down(phone, table, "Ada", ["club"], ["club"], ["club"], env=env_id)
    for name in ("Roll", "Hint"):
        button(phone, name).tap()
    expect(phone.locator(".tip b")).to_be_visible()
    expect_in_view(phone, "h1", ".die", ".tip", ".offer", ".card tfoot th")
    assert phone.locator("header").bounding_box()["height"] < PHONE["height"] / 15


@pytest.mark.parametrize(("env_id", "seats"), [("Conquest-v1", 6), ("Orders-v0", 2)])
def test_the_prompt_the_hint_and_the_last_events_stay_with_the_map(phone, table, env_id, seats):
    game = table.new_game("Ada", *[["club"]] * (seats - 1), env=env_id, **{"setup": "random"} if seats > 2 else {})
    table.finish(game, first_choice, until=lambda game: game["log"])
    phone.goto("/#/game/1")
    expect_in_view(phone, "h1", ".question", ".frame", ".tip", ".events li")
    assert phone.locator(".prompt").bounding_box()["height"] < PHONE["height"] / 3
    shapes = phone.locator(".summary .piece").evaluate_all("pieces => pieces.map((piece) => piece.outerHTML)")
    assert len(set(shapes)) == seats


def test_a_large_map_is_pinched_and_dragged_and_shows_whole_names_as_there_is_room(phone, table):
    def names():
        return phone.locator(".marks .name").all_text_contents()

    sit_down(phone, table, "Ada", "Bo", env="Conquest-v1", map="generated-120-0")
    frame, scale = phone.locator(".frame").bounding_box(), "canvas => canvas.getBoundingClientRect().width"
    x, y, views = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2, [names()]
    for fingers in ([(x - 10, y, x - 170, y), (x + 10, y, x + 170, y)], [(x + 100, y, x - 100, y)]):
        swipe(phone, *fingers)
        # The map is drawn anew once it has settled. On the page's own clock, that comes before this wait ends.
        phone.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 300)))")
        expect(phone.locator(".marks .name")).not_to_have_text(views[-1])
        views.append(names())
    assert phone.locator(".canvas").evaluate(scale) > 2 * frame["width"] and set(views[1]) - set(views[0])
    for name in phone.locator(".marks .name").all():
        box = name.bounding_box()
        assert frame["x"] - 3 <= box["x"] <= frame["x"] + frame["width"] - box["width"] + 3
    assert table.ask("games/1")["version"] == phone.evaluate("scrollY") == 0
    lit = {choice["move"]["place"] for choice in table.ask("games/1")["position"]["choices"]}
    spots = [spot_of(phone, name) for name in sorted(lit.intersection(views[-1]))]
    phone.touchscreen.tap(*min(spots, key=lambda spot: math.dist(spot, (x, y))))
    expect(phone.locator("h1")).to_have_text("Bo to move")


def test_a_tap_right_after_a_flick_counts_though_the_finger_wobbles(phone, table):
    game = sit_down(phone, table, "Ada", "Bo", env="Conquest-v1", map="isles")
    expect(phone.locator(".land.lit").first).to_be_visible()
    x, y = spot_of(phone, game["position"]["choices"][0]["move"]["place"])
    swipe(phone, (300, y, 100, y))  # The whole map is in view, so it stays where it is.
    swipe(phone, (x, y, x + 3, y))
    expect(phone.locator("h1")).to_have_text("Bo to move")


def test_a_laptop_shows_four_cards_and_all_of_orders(page, table):
    page.set_viewport_size(WIDE)
    sit_down(page, table, "Ada", ["club"], ["expert"], ["selfplay"], env="Yahtzee-v0")
    expect_in_view(page, ".card thead th", ".die")
    table.arrange(table.new_game("Ada", ["club"], env="orders", map="island"), mover=0, active=0)
    page.goto("/#/game/2")
    expect_in_view(page, ".support button", ".map", ".land.cloud")
    expect(page.locator(".map")).to_have_count(1)


def test_a_phone_starts_a_game_among_many_and_reads_the_scoreboard(host, devices):
    for number in range(24):
        host.new_game(f"Pupil {number}", ["club"])
    host.ask("games/1/seats/0/resign", {})
    ada = devices(host.ask("sharing")["invitation"], "Ada", **TOUCH)
    expect(button(ada, "Start the game")).to_be_in_viewport(ratio=1)
    ada.goto("/#/board")
    sizes = "parts => parts.map((part) => parseFloat(getComputedStyle(part).fontSize))"
    expect(ada.locator(".scoreboard td").first).to_be_visible()
    assert min(ada.locator(".scoreboard td, .scoreboard small").evaluate_all(sizes)) >= 13


def test_a_click_on_a_hinted_target_does_what_the_hint_says(page, table):
    game = table.new_game("Ada", "Bo", env="conquest", map="isles")
    game = table.arrange(game, phase=4, armies=[[50] + [0] * 11, [0] + [50] * 11], reserve=[0, 0])
    table.move(game, action="attack_from", place="Gullrock")
    once = {"unit": "chances", "moves": [{"move": {"action": "throw", "place": "Heather"}, "value": 0.5}]}
    page.route("**/hint", lambda route: route.fulfill(json=once))
    page.goto("/#/game/1")
    button(page, "Hint").click()
    expect(page.locator(".land.suggested")).to_have_count(1)
    click_on(page, "Heather")
    expect(page.locator("[data-mark=Gullrock]")).to_have_text(re.compile("^(48|49|50)$"))
    expect(button(page, "attack Heather again")).to_be_visible()
    assert "press on" not in page.locator("main").inner_text()


def test_a_maps_review_gives_each_side_its_own_colour(page, table):
    game = table.new_game("Ada", "Bo", env="conquest", map="isles", setup="random", max_turns=1)
    table.finish(game, first_choice)
    page.goto("/#/review/1")
    expect(page.locator(".chart li")).to_have_class(game["colours"])
