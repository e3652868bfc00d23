"""Each set of rules has one steady name, and its own records."""

import gc

import pytest
from support.table import LINE, open_table

from general_env.games.dice.rules import CARD_FILES
from general_env.games.maps.atlas import Atlas


def card(table, title):
    lobby = table.ask("lobby")
    return next(offer for offer in lobby["games"] + lobby["cards"] if offer["title"] == title)


def start(table, offer, *seats, **changes):
    return table.new_game(*seats or ["Ada"], env=offer["env"], **offer["rules"] | changes)


@pytest.mark.parametrize("title", ["Kniffel", "Yacht", "Bozó", "Würfelpoker"])
def test_a_file_of_house_rules_keeps_the_selected_card(table, title):
    selected = card(table, title)
    offer = table.upload("four.yaml", "rolls: 4", selected["env"], **selected["rules"])
    assert offer["rules"] == selected["rules"] | {"rolls": 4}
    assert (offer["title"], offer["rulebook"]["changes"]) == (f"{title}, house rules", {"rolls": 4})
    start(table, offer)
    assert [own["title"] for own in table.ask("lobby")["own"]] == [offer["title"]]


def test_house_rules_are_numbered_in_the_order_in_which_they_came(table):
    titles = [table.new_game("Ada", rolls=rolls)["title"] for rolls in (4, 2, 4, 3)]
    assert titles == ["General, house rules", "General, house rules 2", "General, house rules", "General"]


def test_own_cards_and_maps_keep_their_files_names_and_their_own_records():
    files = [("Oma.yaml", "boxes: [sixes]"), ("Oma.yaml", "boxes: [fives]"), ("yacht.yaml", "boxes: [chance]")]
    with open_table() as table:
        games = [table.finish(start(table, table.upload(*file))) for file in files]
        assert (
            start(table, table.upload("Line.yaml", str(LINE), "Conquest-v1"), "Ada", "Bo")["title"] == "Conquest (Line)"
        )
    with open_table() as table:
        bests = dict(zip(["Oma", "Oma 2", "yacht 2"], (game["scores"][0] for game in games), strict=True))
        assert table.ask("players/1")["bests"] == bests
        assert table.upload("renamed.yaml", files[1][1])["title"] == "Oma 2"
        assert start(table, games[0], rolls=2)["title"] == "Oma, house rules"


def test_a_box_keeps_the_capitals_that_it_was_given(table):
    offer = table.upload("own.yaml", "boxes: [{name: Omas VIP box, needs: chance}, Full House]")
    assert list(offer["words"]["en"]["rows"].values()) == ["Omas VIP box", "Full house"]


def test_lists_build_no_map_and_a_drawn_one_is_not_kept(table, monkeypatch):
    def atlases():
        gc.collect()
        return sum(type(one) is Atlas for one in gc.get_objects())

    before = atlases()
    for seed in range(3):
        game = table.new_game("Ada", ["club"], env="Conquest-v1", map=f"generated-6-{seed}")
        table.ask(f"games/{game['id']}/artwork")
    assert atlases() <= before
    table.ask("games/1/seats/0/resign", {})
    monkeypatch.setattr("agents.table.saved_games.stored_adapter", None)
    assert len(table.ask("games")["unfinished"]) == 2
    assert table.ask("scoreboard")["rows"][0]["rulebook"]["name"] == "Conquest (generated-6-0)"


@pytest.mark.parametrize("name", ["yahtzee", "generala"])
def test_a_copy_of_a_bundled_card_is_that_card_under_any_id(table, name):
    offer = table.upload("copy.yaml", (CARD_FILES / f"{name}.yaml").read_text(encoding="utf-8"))
    assert offer["rulebook"] == card(table, name.capitalize())["rulebook"]


def test_a_card_is_the_same_with_and_without_its_titles(table):
    uploaded = table.upload("own.yaml", "boxes: [{name: Big Joe, needs: chance}]")
    assert table.new_game("Ada", boxes=[{"name": "big_joe", "needs": "chance"}])["rulebook"] == uploaded["rulebook"]
