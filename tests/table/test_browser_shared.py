"""A shared table in a real Chromium, with each person on a device of their own."""

import contextlib
import re
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import PHONE, PROMINENT, button, device, make_a_move, record
from support.table import Client, open_table


@pytest.fixture
def devices(browser):
    with contextlib.ExitStack() as stack:

        def open_link(link, name=None, **settings):
            page = stack.enter_context(device(browser, re.search(r":(\d+)/", link)[1], **settings))
            page.goto(link)
            if name:
                page.get_by_label("Name").fill(name)
                button(page, "Join the table").click()
                expect(page.get_by_role("link", name="Scoreboard")).to_be_visible()
            return page

        yield open_link


@contextlib.contextmanager
def served_by_the_command(port=0):
    words = "-m", "agents.play", "--share", "127.0.0.1", "--no-browser", "--port", str(port), "--data", "data"
    with subprocess.Popen([sys.executable, *words, "--players", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield [server.stdout.readline().split()[-1] for _ in range(2)]
        finally:
            server.kill()


def play_to_the_end(pages):
    rng = np.random.default_rng(0)
    while not all(page.locator("h1.ended").count() for page in pages):
        for page in pages:
            if page.locator(f"{PROMINENT}, .choices button").count():
                make_a_move(page, rng)


def test_two_people_and_an_agent_finish_a_dice_game_across_a_killed_server(devices):
    def play_rounds(rounds):
        for page in [ada, bo] * rounds:
            expect(page.locator("h1")).to_contain_text("Your turn")
            button(page, "Roll").click()
            record(page, page.locator(".offer").first)
        expect(ada.locator("h1")).to_have_text(re.compile("Your turn|wins"))

    with served_by_the_command() as links:
        port = int(re.search(r":(\d+)/", links[0])[1])
        host = devices(links[0])
        host.get_by_role("link", name="Guests").click()
        expect(host.locator(".link").first).to_have_text(links[1])
        assert host.get_by_alt_text("QR code").evaluate("picture => picture.decode().then(() => picture.naturalWidth)")
        Client(port, token=links[0].rpartition("/")[2]).ask("options", {"pace": "instant"})
        host.close()
        ada = devices(links[1], "Ada")
        ada.get_by_label("Game", exact=False).first.select_option(label="Mini")
        button(ada, "Add a seat").click()
        ada.get_by_label("Seat 2", exact=True).select_option("open seat")
        button(ada, "Start the game").click()
        expect(ada.locator("h1")).to_have_text("Waiting for players")
        bo = devices(links[1], "Bo", viewport=PHONE)
        bo.get_by_role("link", name="Ada, Open seat").click()
        button(bo, "Take this seat").click()
        play_rounds(2)
        expect(button(bo, "Roll")).to_have_attribute("aria-disabled", "true")
    expect(ada.locator("#working")).to_contain_text("does not answer")
    with served_by_the_command(port) as same_links:
        assert same_links == links
        expect(ada.locator("#working")).to_be_hidden()
        bo.reload()
        play_rounds(1)
        expect(bo.locator("h1")).to_have_text(ada.locator("h1.ended").inner_text())
        bo.get_by_role("link", name="Scoreboard").click()
        expect(bo.locator(".scoreboard tbody tr")).to_contain_text(["Club player"])
        assert bo.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_three_finish_conquest(devices):
    with open_table(shared=True) as host:
        pages = [devices(host.ask("sharing")["invitation"], name) for name in ("Ada", "Bo", "Cy")]
        host.new_game("Ada", "Bo", "Cy", env="Conquest-v1", map="generated-6-0", setup="random", max_turns=6)
        for page in pages:
            page.goto("/#/game/1")
        play_to_the_end(pages)
        assert len({page.locator("h1").inner_text() for page in pages}) == 1 and host.ask("games/1")["winners"]


def test_two_finish_orders_and_neither_is_sent_the_others_hand(devices):
    with open_table(shared=True) as host:
        pages, answers = [devices(host.ask("sharing")["invitation"], name) for name in ("Ada", "Bo")], ([], [])
        game = host.new_game("Ada", "Bo", env="Orders-v0", rounds=1, commanders=3)
        host.arrange(game, hand=[[0, 0, 0, 0, 2, 0, 0], [0, 0, 0, 0, 0, 2, 0]], hand_sizes=[2, 2])
        for page, own in zip(pages, answers, strict=True):
            page.on("response", lambda response, own=own: "/api/games/1" in response.url and own.append(response))
            page.goto("/#/game/1")
        play_to_the_end(pages)
        _, history = host.host._with_history(1)
        cards = game["deck"]
        for seat, own in enumerate(answers):
            shown = [answer for answer in (response.json() for response in own) if "position" in answer]
            assert len(shown) > 10 and any("next" in response.url for response in own)
            for answer in shown[:-1]:
                hands = next((one.position for one in history if one.number == answer["version"]), None)
                known = {played.move.get("card") for played in history[: answer["version"]]}
                known |= (
                    {card for card, count in zip(cards, hands["hand"][seat], strict=False) if count}
                    if hands
                    else {*cards}
                )
                told = str({key: value for key, value in answer.items() if key in ("position", "log", "seats")})
                assert not [
                    card
                    for card in cards
                    if card not in known and f"'{card}'" in told.replace(f"'phase': '{card}'", "")
                ]
