"""The page mends itself: after an outage, beside many tabs, and on an old phone."""

import contextlib

import pytest
from playwright.sync_api import expect
from support.browser import button, device, sit_down
from support.table import open_table

# What Safari got after version 15.0, as far as a page like ours might use it.
LATER_THAN_IOS_15 = """
    for (const name of ["any", "timeout"]) delete AbortSignal[name];
    for (const name of ["at", "findLast", "findLastIndex", "toSorted", "toReversed", "toSpliced", "with"])
        delete Array.prototype[name];
    for (const name of ["hasOwn", "groupBy"]) delete Object[name];
    for (const name of ["structuredClone", "BroadcastChannel", "HTMLDialogElement", "Iterator"]) delete window[name];
    delete String.prototype.at; delete Promise.withResolvers; delete Crypto.prototype.randomUUID;
    delete Navigator.prototype.locks; delete AbortSignal.prototype.throwIfAborted;"""
BEFORE_IOS_15 = "const listen = addEventListener; addEventListener = (kind, listener) => listen(kind, listener);"


class Restartable(contextlib.ExitStack):
    def start(self, port=0):
        self.table = self.enter_context(open_table(port=port))
        return self.table


@pytest.mark.parametrize("outage", ["network", "restart"])
def test_a_turn_goes_on_without_a_reload_after_an_outage_at_each_step(browser, outage):
    with Restartable() as server, device(browser, server.start().port) as page:

        def through_an_outage(step=lambda: None):
            page.context.set_offline(True) if outage == "network" else server.close()
            step()
            page.clock.run_for(3000)
            expect(page.locator("#working")).to_contain_text("goes on as soon as it does")
            page.context.set_offline(False) if outage == "network" else server.start(server.table.port)
            page.clock.run_for(1000)

        server.table.ask("options", {"quick_points": True})
        page.clock.install()
        sit_down(page, server.table, "Ada", ["club"], boxes=["fives", "sixes"])
        for roll in (1, 2):
            through_an_outage(button(page, "Roll").click)
            expect(page.locator(".turn")).to_contain_text(f"Throw {roll} of 3")
        through_an_outage(button(page, "Hint").click)
        expect(page.locator(".ranking")).to_be_visible()
        through_an_outage(page.locator(".offer").first.click)
        expect(page.locator("h1")).to_have_text("Club player to move")
        through_an_outage(button(page, "Skip ahead").click)
        expect(page.locator("h1")).to_have_text("Ada to move")
        expect(page.locator("#working")).to_be_hidden()
        assert sum(move["seat"] == 0 for move in server.table.ask("games/1/export")["moves"]) == 2
        assert page.get_by_role("alert").inner_text() == ""


def test_an_agents_turn_goes_on_by_itself_after_a_restart(browser):
    with Restartable() as server, device(browser, server.start().port) as page:
        sit_down(page, server.table, ["club"], "Ada")
        server.table.ask("options", {"pace": "instant"})
        server.close()
        expect(page.locator("#working")).to_contain_text("does not answer")
        server.start(server.table.port)
        expect(page.locator("h1")).to_have_text("Ada to move")


def test_auto_roll_survives_a_lost_request_and_a_lost_answer(page, table):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    table.ask("options", {"auto_roll": True, "pace": "instant"})
    page.route("**/next?*", lambda route: None)
    page.route("**/moves", lose_the_answer, times=1)
    page.route("**/moves", lambda route: route.abort(), times=1)
    sit_down(page, table, "Ada")
    expect(page.locator(".turn")).to_contain_text("Throw 1 of 3")
    expect(button(page, "Roll")).to_have_attribute("aria-disabled", "false")
    assert (table.ask("games/1")["version"], page.get_by_role("alert").inner_text()) == (1, "")


def test_seven_tabs_leave_the_browser_its_connections(page, table):
    games = [table.new_game("Ada") for _ in range(7)]
    tabs = [page, *(page.context.new_page() for _ in games[1:])]
    for tab, game in zip(tabs, games, strict=True):
        tab.goto(f"/#/game/{game['id']}", timeout=10_000)  # A poll would keep its connection for 20 seconds.
        expect(tab.locator(".card")).to_be_visible(timeout=10_000)
    table.move(games[0], throw=True)
    expect(page.locator(".turn")).to_contain_text("Throw 1")


def test_moves_arrive_with_no_more_than_ios_15_has(page, table):
    page.add_init_script(LATER_THAN_IOS_15)
    table.finish(sit_down(page, table, "Ada", ["club"], boxes=["sixes"]))
    expect(page.locator("h1.ended")).to_be_visible()
    for screen, landmark in {"review/1": ".account", "players": ".standing", "new": ".seats"}.items():
        page.goto(f"/#/{screen}")
        expect(page.locator(landmark).first).to_be_visible()
    for env_id, landmark in {"Conquest-v1": ".land.lit", "Orders-v0": ".support"}.items():
        sit_down(page, table, "Ada", "Bo", env=env_id)
        expect(page.locator(landmark).first).to_be_visible()
    expect(page.locator("#too-old")).to_be_hidden()


def test_an_older_browser_is_told_so(page):
    page.add_init_script(BEFORE_IOS_15)
    page.goto("/")
    expect(page.get_by_text("This browser is too old")).to_be_visible()
