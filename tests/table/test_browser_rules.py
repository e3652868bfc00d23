"""Choosing rules on the page: what is shown is what is played."""

import re
from pathlib import Path

from playwright.sync_api import expect
from support.browser import button, choose_game, set_option, sit_down

from general_env import make_game


def upload(page, name, text):
    Path(name).write_text(text)
    with page.expect_response("**/api/rules"):
        page.get_by_label("your own").set_input_files(name)


def started(page, table):
    button(page, "Start the game").click()
    page.wait_for_url(re.compile(r"#/game/\d+"))
    return table.ask(f"games/{page.url.rpartition('/')[2]}")


def test_a_file_goes_over_the_selected_card_and_says_what_differs(page, table):
    page.goto("/#/new")
    choose_game(page, "Mini")
    upload(page, "four.yaml", "rolls: 4")
    expect(page.locator("option:checked").first).to_have_text("Mini, house rules")
    expect(page.get_by_text("Unlike the standard: Throws in a turn: 4")).to_be_visible()
    assert (len((game := started(page, table))["boxes"]), game["rules"]["rolls"]) == (3, 4)
    expect(page.locator(".game .changes")).to_have_text("Throws in a turn: 4")


def test_an_untouched_form_gives_each_games_own_rules(page, table):
    asked = []
    page.route("**/strengths", lambda route: route.fulfill(json={}))
    page.route("**/api/games", lambda route: asked.append(route.request.post_data_json) or route.fulfill(status=422))
    page.goto("/#/new")
    lobby = table.ask("lobby")
    for offer in (offer for offer in lobby["games"] + lobby["cards"] if not offer.get("superseded")):
        choose_game(page, offer["rulebook"]["name"])
        with page.expect_response("**/api/games"):
            button(page, "Start the game").click()
        assert make_game(offer["env"], rules=asked[-1]["rules"]).rules.model_dump(mode="json") == offer["rules"]


def test_advice_goes_by_a_file_as_it_is_now(page, table):
    page.goto("/#/advice")
    for box, best in (("sixes", "hold 6"), ("twos", "hold 2 2")):
        upload(page, "ours.yaml", f"boxes: [{box}]")
        expect(page.get_by_label(f"Your card: {box}")).to_be_visible()
        button(page, "Ask the coach").click()
        expect(page.locator(".ranking tbody td").first).to_have_text(best)


def test_no_choice_stays_on_unseen(page, table):
    page.goto("/#/new")
    for leave in (button(page, "Reset").click, page.reload, lambda: choose_game(page, "General")):
        page.get_by_text("House rules", exact=True).click()
        page.get_by_label("Throws in a turn").select_option("1")
        expect(page.get_by_text("You have changed the house rules")).to_be_visible()
        leave()
        expect(page.get_by_label("Throws in a turn")).to_have_value("3")
    choose_game(page, "Conquest (a new map)")
    page.get_by_label("Territories", exact=True).fill("7")
    choose_game(page, "Conquest (isles)")
    assert started(page, table)["rules"]["map"] == "isles"


def test_one_conquest_is_offered_in_every_language_and_takes_a_map_file(page, table):
    set_option(page, "Language", "de")
    page.goto("/#/new")
    offered = page.locator("select").first.locator("option", has_text="Conquest")
    expect(offered).to_have_text(["Conquest (isles)", "Conquest (world)", "Conquest (eine neue Karte)"])
    page.locator("select").first.select_option(label="Conquest (world)")
    Path("bad.map").write_text("[Continents]\nAll=1\n[Territories]\nA,1,1,All,Nowhere")
    page.locator("[type=file]").set_input_files("bad.map")
    expect(page.locator(".file-problem")).to_contain_text("needs 2 to 320 territories")
    Path("Four.map").write_text(
        "[Continents]\nAll=1\n[Territories]\nA,1,1,All,B\nB,90,1,All,C\nC,1,90,All,D\nD,90,90,All,A"
    )
    page.locator("[type=file]").set_input_files("Four.map")
    expect(page.locator("option:checked").first).to_have_text("Conquest (Four)")


def test_an_error_keeps_its_reason_in_another_language(page, table):
    set_option(page, "Language", "es")
    page.goto("/#/new")
    page.locator(".seats input").fill("Club player")
    page.locator("button.wide").click()
    expect(page.get_by_role("alert")).to_contain_text("that is what an agent or an open seat is called")


def test_a_warning_comes_before_a_blunder_with_both_reasons(page, table):
    table.ask("options", {"warn": True})
    game = table.arrange(table.new_game("Ada"), dice=[6] * 5)
    page.goto("/#/game/1")
    for answer in ("Think again", "Play it anyway"):
        expect(page.locator(".confirmation")).to_be_empty()
        assert table.ask("games/1")["version"] == game["version"]
        button(page, "Ones for 0").click()
        button(page, "Write 0 in Ones").click()
        expect(page.get_by_role("alertdialog").locator(".reason")).to_contain_text(["Ones for 0", "General for"])
        button(page, answer).click()
    expect(page.locator(".turn")).to_contain_text("Round 2")


def test_a_player_sees_their_level_and_practises_one_kind_of_mistake(page, table):
    table.finish(sit_down(page, table, "Ada"))
    page.get_by_role("link", name="Players").click()
    expect(page.locator(".standing")).to_contain_text("The next level is Beginner")
    page.locator(".kinds a").first.click()
    expect(page).to_have_url(re.compile("practice/1/stopped_early"))
    expect(page.locator(".offer").first).to_be_visible()


def test_the_strategy_page_prints_without_the_menu(page, table):
    page.goto("/#/strategy")
    expect(page.locator(".first-throws li")).to_have_count(252)
    page.emulate_media(media="print")
    expect(page.locator("header")).to_be_hidden()
    expect(page.get_by_text("Perfect play scores 160.1 on average")).to_be_visible()
