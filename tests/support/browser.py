"""Playing at the page as a person does."""

import contextlib
import re

from playwright.sync_api import expect

PROMINENT = ".land.lit, .choices .primary, .support .primary"
PHONE, WIDE = {"width": 390, "height": 720}, {"width": 1280, "height": 720}
TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def device(browser, port, **settings):
    """A page with cookies of its own. It must raise no error, and ask nothing of any other address."""
    origin, problems = f"http://127.0.0.1:{port}", []
    with browser.new_context(base_url=origin, locale="en", reduced_motion="reduce", **settings) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("request", lambda request: request.url.startswith(origin) or problems.append(request.url))
        yield context.new_page()
    assert problems == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def sit_down(page, table, *seats, **settings):
    game = table.new_game(*seats, **settings)
    page.goto(f"/#/game/{game['id']}")
    expect(page.locator(".card, .map")).to_be_visible()
    return game


def join(page, name):
    page.get_by_label("Name").fill(name)
    button(page, "Join the table").click()
    expect(page.get_by_role("link", name="Scoreboard")).to_be_visible()


def choose_game(page, title):
    page.get_by_role("combobox", name="Game").select_option(label=title)


def record(page, offer):
    offer.click()
    button(page, re.compile(r"^Write \d+ in")).click()
    expect(page.locator(".confirmation button")).to_have_count(0)


def spot_of(page, place):
    """Where its piece is on the screen. It is read in one step, since the pieces may be drawn anew at any time."""
    find = """place => {
        const { e, f } = document.querySelector(`[data-mark="${place}"]`).getScreenCTM();
        return [e, f];
    }"""
    return page.evaluate(find, place)


def click_on(page, place, **how):
    """At its piece, since the middle of a winding shape may lie outside it."""
    page.evaluate("([, y]) => scrollBy(0, y - 0.8 * innerHeight)", spot_of(page, place))
    page.mouse.click(*spot_of(page, place), **how)


def make_a_move(page, rng):
    """A random one, on a map."""
    offered, others = page.locator(PROMINENT), page.locator(".choices button:not([data-action=back])")
    board = page.locator(".map-board")
    version, choices = board.get_attribute("data-version"), offered if offered.count() else others
    choice = choices.nth(int(rng.integers(choices.count())))
    if place := choice.get_attribute("data-place"):
        click_on(page, place)
    elif choice.inner_text().startswith("I am "):  # A hand is shown, and no move is made.
        choice.click()
        return
    else:
        choice.click()
    several = page.locator(".choices button", has_text=place or "no place")
    if page.locator(f".map-board[data-version='{version}'] .land.lit.chosen").count() and several.count():
        several.last.click()
    expect(board).not_to_have_attribute("data-version", version)


def play_by_mouse(page, rng, until):
    while True:
        expect(page.locator(f"{PROMINENT}, .choices button").or_(until).first).to_be_visible()
        if until.count():
            return
        make_a_move(page, rng)


def set_option(page, label, value):
    page.goto("/#/options")
    with page.expect_response("**/api/lobby"), page.expect_response("**/api/options"):
        control = page.get_by_role("checkbox" if isinstance(value, bool) else "combobox", name=label).first
        control.set_checked(value) if isinstance(value, bool) else control.select_option(value)
