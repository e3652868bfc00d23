"""Cards with columns at the table, on the page and in the terminal."""

import io
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import TOUCH, button, device

from general_env import make_game

ESCALERO, TRIPLE = "Escalero-v0", "TripleYahtzee-v0"
FIVES_SCORED = {f"five_of_a_kind[{column}]": 50 for column in range(3)}


def card_of(env_id, *left_open, **points):
    return {box: 0 for box in make_game(env_id).boxes if box not in left_open} | points


def test_escalero_is_finished_on_a_phone_with_a_tied_column(browser, table):
    own = card_of(ESCALERO, "sixes[2]", **{"ones[0]": 3, "twos[1]": 4})
    other = card_of(ESCALERO, **{"ones[0]": 3, "twos[1]": 8, "sixes[2]": 12})
    table.arrange(
        table.new_game(["club"], "Ada", env=ESCALERO), cards=[other, own], seat=1, dice=[6, 6, 6, 1, 2], roll=3
    )
    with device(browser, table.port, **TOUCH) as page:
        page.goto("/#/game/1")
        button(page, "Hint").tap()
        expect(page.locator(".tip")).to_contain_text("Aces in column 3 for 18")
        for part in (page.locator(".die").first, page.locator(".card tfoot td").last, page.locator(".tip")):
            expect(part).to_be_in_viewport(ratio=0.99)
        page.locator(".offer").tap()
        button(page, "Write 18 in Aces in column 3").tap()
        expect(page.locator("h1")).to_have_text("Ada wins. Game points: 4")
        expect(page.locator(".column-totals td")).to_have_text(["3 tied", "8 ahead", "12", "3 tied", "4", "18 ahead"])
        expect(page.locator(".card tfoot tr").last.locator("td")).to_have_text(["2", "4"])
        page.get_by_role("link", name="Review").tap()
        expect(page.get_by_role("heading", name="Estimated share of the game points")).to_be_visible()

        page.goto("/#/advice")
        page.get_by_role("combobox", name="Game").select_option(label="Triple Yahtzee")
        page.get_by_label("Your card: Chance in column 2").fill("20")
        button(page, "Ask the coach").tap()
        expect(page.locator(".reason").first).to_contain_text("in column")
        assert page.evaluate("document.documentElement.scrollWidth") == TOUCH["viewport"]["width"]


def test_the_others_are_ranked_by_their_game_points_and_not_by_their_sums(table):
    cards = [
        card_of(ESCALERO, **{"sixes[0]": 30}),
        card_of(ESCALERO, **{"ones[1]": 1}),
        card_of(ESCALERO, "ones[2]"),
    ]
    game = table.arrange(table.new_game("Ada", "Bo", "Cy", env=ESCALERO), cards=cards, seat=2, dice=[1, 2, 2, 3, 3])
    assert table.move(game, record="ones[2]")["winners"] == [2]
    assert [seat["rank"] for seat in table.ask("players/1")["games"][0]["seats"]] == [3, 2, 1]


def test_an_extra_bonus_counts_with_its_columns_multiplier_in_play_and_in_advice(table):
    game = table.arrange(table.new_game("Ada", env=TRIPLE), dice=[4] * 5, cards=[FIVES_SCORED])
    for ranked in table.hint(game)["moves"][:5]:
        assert sum(ranked["why"]["parts"].values()) == pytest.approx(ranked["value"], abs=0.01)
    game = table.move(game, record="fours[2]")
    assert (game["scores"], game["log"][-1]["move"]["bonus"]) == ([300 + 3 * 120], 100)
    assert game["position"]["column_totals"] == [[50, 100, 510]]

    def best(extra_bonuses):
        position = {"dice": [1, 2, 2, 3, 6], "cards": game["position"]["cards"], "extra_bonuses": extra_bonuses}
        return table.ask("advice", {"env": TRIPLE, "position": position})["moves"][0]["value"]

    assert best([0, 0, 1]) - best([]) == pytest.approx(300, abs=0.01)


def test_the_strategy_of_ordered_columns_offers_only_their_first_boxes(table):
    rules = {"boxes": ["fives", "sixes"], "columns": [{"order": "down"}, {"order": "up"}]}
    page = table.ask("strategy", {"env": "general", "rules": rules})
    assert [box["box"] for box in page["boxes"]] == ["fives[0]", "sixes[1]"]


def test_the_terminal_takes_a_box_with_its_column(command, monkeypatch):
    Path("two.yaml").write_text("{boxes: [ones, {name: full_house, scores: 30}], columns: [1, {multiplier: 2}]}")
    monkeypatch.setattr(
        sys, "stdin", io.StringIO("full house\nfull house in column 2\nrecord 1 2\nfull house\nhint\nones\n")
    )
    status, out, _ = command("play", "--terminal", "--data", "data", "--rules", "two.yaml", "--players", 1)
    assert (status, out.count("Say which column, as in: Full house 1"), "finishes with" in out) == (0, 1, True)
    assert "Ones in column 1 for" in out


def test_the_terminals_card_folds_no_figure_at_eighty_columns(command, monkeypatch):
    monkeypatch.setattr("agents.system.console._PIPED_WIDTH", 80)
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    out = command("play", "--terminal", "--data", "data", "--env", TRIPLE, "--players", 4)[1]
    assert out.count("0/63") == 4 * 3
