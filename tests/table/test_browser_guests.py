"""Guests hear what becomes of their games, and are never locked out."""

import re

import httpx
import pytest
from playwright.sync_api import expect
from support.browser import button, join
from support.processes import wait_for
from support.table import LINE, Client, open_table

from agents.table import limits


def test_a_rematch_is_announced_and_a_discarded_game_says_so(host, devices):
    ada, bo = devices(host.ask("sharing")["invitation"], "Ada"), host.guest("Bo")
    host.new_game("Ada", "Bo")
    ada.goto("/#/game/1")
    bo.ask("games/1/seats/1/resign", {})
    bo.ask("games/1/rematch", {})
    button(ada, "Join the rematch").click()
    expect(ada).to_have_url(re.compile("#/game/2$"))
    expect(ada.locator("h1")).to_have_text("Bo to move")
    host.ask("games/2/discard", {})
    expect(ada.locator("main")).to_contain_text("This game has been discarded")


def test_a_rematch_is_one_game_across_a_restart_and_leaves_a_removed_players_seat_open():
    with open_table(shared=True) as host:
        ada, bo, cy = map(host.guest, ("Ada", "Bo", "Cy"))
        host.new_game("Ada", "Bo", "Cy")
        for seat, guest in enumerate((bo, cy), start=1):
            guest.ask(f"games/1/seats/{seat}/resign", {})
        host.ask("players/3/remove", {})
        first = ada.ask("games/1/rematch", {})
    with open_table(shared=True) as host:
        assert Client(host.port, token=bo.token).ask("games/1/rematch", {})["id"] == first["id"]
    assert [seat.get("open") or seat["name"] for seat in first["seats"]] == ["Bo", True, "Ada"]


def test_table_leads_to_ones_own_game_and_resigning_works_in_an_agents_turn(host, devices):
    ada = devices(host.ask("sharing")["invitation"], "Ada")
    for seats in ((["club"], "Ada"), ("Hal",)):
        host.new_game(*seats)
    ada.goto("/#/game/2")
    expect(ada.get_by_text("You are watching")).to_be_visible()
    ada.get_by_role("link", name="Table").click()
    expect(ada.locator("h1")).to_have_text("Club player to move")
    ada.on("dialog", lambda dialog: dialog.accept())
    button(ada, "Resign").click()
    expect(ada.locator("h1")).to_contain_text("since Ada resigned")


def test_a_dead_link_gets_words_and_does_not_stop_a_guest(host, devices):
    old = host.ask("sharing")["invitation"]
    ada = devices(old, "Ada")
    host.ask("sharing/renew", {"link": "invited"})
    expect(devices(old).locator(".notice")).to_contain_text("Ask the host for the invitation")
    ada.goto(old)
    expect(ada.get_by_role("link", name="Scoreboard")).to_be_visible()


def test_a_pupil_who_is_seated_by_name_gets_that_seat_and_can_share_a_tablet(host, devices):
    for seat in ({"guest": "Ada"}, {"person": "Bo"}):
        game = host.ask("games", {"env": "general", "seats": [seat, {"agent": "club"}]})
        assert game["yours"] == [0] * ("person" in seat)
    tablet = devices(host.ask("sharing")["invitation"], "ada")
    expect(tablet.locator("h1")).to_have_text("Your turn, Ada")
    tablet.get_by_role("link", name="Options").click()
    button(tablet, "Someone else joins").click()
    join(tablet, "Bo")
    expect(tablet.locator("h1")).to_have_text("Your turn, Bo")
    tablet.get_by_role("link", name="Options").click()
    button(tablet, "Go on as Ada").click()
    expect(tablet.locator("h1")).to_have_text("Your turn, Ada")
    assert host.ask("games/2")["yours"] == []


def test_a_guest_with_too_many_games_can_get_out_of_one(host, devices):
    ada = devices(host.ask("sharing")["invitation"], "Ada")
    guest = Client(host.port, token=next(one["value"] for one in ada.context.cookies() if "kept" not in one["name"]))
    for _ in range(limits.MOST_GAMES):
        guest.move(guest.new_game("Ada", ["club"]), throw=True)
    ada.goto("/#/new")
    ada.reload()
    ada.on("dialog", lambda dialog: dialog.accept())
    button(ada, "Resign").first.click()
    expect(button(ada, "Resign")).to_have_count(limits.MOST_GAMES - 1)
    button(ada, "Start the game").click()
    expect(ada.locator("h1")).to_have_text("Your turn, Ada")


def test_one_hears_of_a_declined_alliance_and_of_ones_fall(host, devices):
    ada, bo, _ = devices(host.ask("sharing")["invitation"], "Ada"), host.guest("Bo"), host.guest("Cy")
    game = host.new_game("Ada", "Bo", "Cy", env="Conquest-v1", map=LINE)
    armies = [[1, 0, 0, 0, 0, 0], [0, 99, 1, 1, 1, 0], [0, 0, 0, 0, 0, 1]]
    host.arrange(game, phase=1, may_parley=1, armies=armies, reserve=[1, 0, 0])
    ada.goto("/#/game/1")
    ada.get_by_label("Offer an alliance").select_option(label="Bo")
    expect(ada.locator("h1")).to_have_text("Bo to move")
    bo.move(bo.ask("games/1"), action="decline")
    expect(ada.get_by_role("alert")).to_contain_text("Bo declines")
    host.arrange(game, phase=4, mover=1, active=1, reserve=[0] * 3)
    bo.move(bo.move(bo.ask("games/1"), action="attack_from", place="B"), action="press_on", place="A")
    expect(ada.locator(".banner")).to_contain_text("Ada has fallen")


def test_a_poll_that_was_dropped_gives_up_its_slot(host):
    ada = host.guest("Ada")
    ada.new_game("Ada")
    under_way = host.room.access.limits._under_way
    with Client(host.port, token=ada.token) as impatient:
        impatient.timeout = 0.05
        for _ in range(limits.MOST_STREAMS):
            with pytest.raises(httpx.TimeoutException):
                impatient.get("games/1/next?after=0")
    wait_for(lambda: not under_way.total(), seconds=10)  # Otherwise each would last for 20 seconds.
