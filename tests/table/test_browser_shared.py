"""A shared table in a real Chromium, with each person on a device of their own."""

import contextlib
import re
import subprocess
import sys

import numpy as np
from playwright.sync_api import expect
from support.browser import PHONE, PROMINENT, button, make_a_move, record
from support.table import Client, open_table

SHARED_WIN = 43  # The seed of dice with which the game across a killed server ends in a tie.


@contextlib.contextmanager
def served_by_the_command(port=0):
    command = sys.executable, "-m", "support.seeded_play", str(SHARED_WIN)
    words = "--share", "127.0.0.1", "--no-browser", "--port", str(port), "--data", "data", "--players", "1"
    with subprocess.Popen([*command, *words], stdout=subprocess.PIPE, text=True) as server:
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
        expect(ada.locator("h1")).to_contain_text("Your turn")
        expect(button(bo, "Roll")).to_have_attribute("aria-disabled", "true")
    expect(ada.locator("#working")).to_contain_text("does not answer")
    with served_by_the_command(port) as same_links:
        assert same_links == links
        expect(ada.locator("#working")).to_be_hidden()
        bo.reload()
        play_rounds(1)
        for page in (ada, bo):
            expect(page.locator("h1")).to_have_text("Bo and Club player share the win with 31 points")
        bo.get_by_role("link", name="Scoreboard").click()
        expect(bo.locator(".scoreboard tbody tr")).to_contain_text(["Club player"])
        assert bo.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_move_counts_when_news_has_overtaken_the_answer_to_the_one_before(devices):
    hold_answers = """() => {
        const ask = fetch;
        window.held = [];
        window.fetch = async (address, settings) => {
            const response = await ask(address, settings);
            if (!address.endsWith("/moves")) return response;
            const answer = await response.json();
            await new Promise((release) => held.push(release));
            return { ok: response.ok, json: async () => answer };
        };
    }"""
    with open_table(shared=True) as host:
        ada = devices(host.ask("sharing")["invitation"], "Ada")
        host.new_game("Ada")
        ada.goto("/#/game/1")
        ada.evaluate(hold_answers)
        button(ada, "Roll").click()
        record(ada, ada.locator(".offer").first)
        button(ada, "Roll").click()
        ada.locator(".offer").first.hover()
        while ada.evaluate("held.length") < 3:
            ada.wait_for_timeout(10)
        ada.mouse.down()  # The late answers come in the middle of a click.
        ada.evaluate("held.forEach((release) => release())")
        ada.mouse.up()
        expect(button(ada, re.compile(r"^Write \d+ in Twos"))).to_be_visible()


def test_a_list_is_redrawn_only_when_it_has_changed(devices):
    """A redrawn link would lose a click that has begun."""
    with open_table(shared=True) as host:
        ada = devices(host.ask("sharing")["invitation"], "Ada")
        host.new_game("Hal", None)
        ada.clock.install(time=0)
        ada.clock.pause_at(1000)
        ada.reload()
        link = ada.get_by_role("link", name="Hal and Open seat")
        drawn = link.element_handle()
        for _ in range(2):  # By the second answer, the first has been dealt with.
            with ada.expect_request_finished(lambda request: request.url.endswith("/api/games")):
                ada.clock.run_for(4000)
        assert drawn.evaluate("link => link.isConnected")
        host.ask("games/1/discard", {})
        ada.clock.run_for(4000)
        expect(link).to_have_count(0)


def test_three_finish_conquest(devices):
    with open_table(shared=True) as host:
        pages = [devices(host.ask("sharing")["invitation"], name) for name in ("Ada", "Bo", "Cy")]
        few_armies = {"starting_armies_per_territory": 1, "starting_extra": 0, "min_reinforcements": 1}
        host.new_game("Ada", "Bo", "Cy", env="Conquest-v1", map="generated-6-0", max_turns=3, **few_armies)
        for page in pages:
            page.goto("/#/game/1")
        play_to_the_end(pages)
        assert len({page.locator("h1").inner_text() for page in pages}) == 1 and host.ask("games/1")["winners"]


def test_two_finish_orders_and_neither_is_sent_the_others_hand(devices):
    with open_table(shared=True) as host:
        pages, answers = [devices(host.ask("sharing")["invitation"], name) for name in ("Ada", "Bo")], ([], [])
        game = host.new_game("Ada", "Bo", env="Orders-v0", rounds=1, commanders=2)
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
