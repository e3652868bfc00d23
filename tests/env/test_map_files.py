"""Users' own maps."""

from pathlib import Path

import pytest
from support import ROOT

from general_env import make_game
from general_env.errors import UserError
from general_env.game import row
from general_env.observations import sample_view

TINY = """continents: {Süd: 2}
territories:
  Åland: {at: [0, 0], borders: Bight, continent: süd}
  Bight: {at: [10, 0], borders: [Cove]}
  Cove: {at: [5, 8]}
"""
ISLAND = (ROOT / "general_env/games/orders/maps/island.yaml").read_text(encoding="utf-8")


def with_map(env_id, text, encoding="utf-8"):
    Path("map.yaml").write_bytes(text.encode(encoding))
    return make_game(env_id, rules={"map": "map.yaml"})


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[Cove]", "[Cave]", 4, "unknown territory 'Cave'. Did you mean 'Cove'?"),
        (", borders: [Cove]", "", 5, "not connected: no borders lead from 'Åland' to 'Cove'"),
        ("[Cove]", "[Cove, Bight]", 4, "cannot border itself"),
        ("continent: süd", "continent: Nord", 3, "unknown continent 'Nord'"),
        ("Süd: 2", "Süd: 2, Nord: 1", 1, "'Nord' has no territory"),
        ("Süd: 2", "Süd: -2", 1, "at least 0"),
        ("[5, 8]", "[0, 0]", 5, "on top of 'Åland'"),
        ("[5, 8]", "[5,5, 8]", 5, "two numbers"),
        ("{at: [5, 8]}", "{}", 5, "at has no value"),
        (" {at: [5, 8]}", "", 5, "at has no value"),
        ("  Cove:", "  bight:", 5, "given twice"),
        ("  Cove:", f"  {'x' * 61}:", 5, "1 to 60 printable"),
        ("borders: Bight", "border: Bight", 3, "Did you mean 'borders'?"),
        (TINY[TINY.index("  Bight") :], "", 2, "2 to 100 territories, and this one has 1"),
    ],
)
def test_a_bad_map_gets_its_line_and_cause(old, new, line, cause):
    with pytest.raises(UserError) as error:
        with_map("conquest", TINY.replace(old, new))
    assert str(error.value).startswith(f"map.yaml, line {line}: ") and cause in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{yellow: Port Amber,", "{yellow: Volcano,", "yellow needs troops in its headquarters"),
        ("[Port Amber, Canefields,", "[Canefields,", "no zone covers yellow's headquarters"),
        ("[West Ridge, Volcano,", "[West Ridge, Jungle, Volcano,", "covered twice"),
        ("planes: {yellow: 3}", "planes: {yellow: 3, blue: 1}", "both colours start in 'West Sky'"),
        ("[artillery, signals, depot,", "[", "4 slots, and only 3 tokens"),
        ("yellow paradrop", "yellow paradorp", "Did you mean 'yellow paradrop'?"),
        ("bonus: bunker", "bonus: bunkr", "Did you mean 'bunker'?"),
    ],
)
def test_a_bad_map_of_orders(old, new, cause):
    with pytest.raises(UserError, match=r"map.yaml, line \d+: ") as error:
        with_map("orders", ISLAND.replace(old, new))
    assert cause in str(error.value)


def test_the_limits_of_a_map():
    def star(size):
        return {"map": {"territories": {f"T{n}": {"at": [n, n % 7], "borders": ["T0"] * (n > 0)} for n in range(size)}}}

    assert make_game("conquest", rules=star(65)).n_actions == 22 + 6 * 65
    for size, cause in ((66, "the limit is 64"), (101, "2 to 100")):
        with pytest.raises(UserError, match=cause):
            make_game("conquest", rules=star(size))
    with pytest.raises(UserError, match="starts yellow with 10 troops, and there are 9"):
        make_game("orders", rules={"troops": 9})
    with pytest.raises(UserError, match=r"no file wrld.*Did you mean 'world'"):
        make_game("conquest", rules={"map": "wrld"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_map_as_people_save_it(encoding):
    clean = with_map("conquest", TINY)
    assert with_map("conquest", TINY.replace("\n", "  \r\n"), encoding).rules == clean.rules
    assert with_map("conquest", TINY.replace("Å", "A\u030a")).rules == clean.rules
    assert clean.picture(row(sample_view(clean), 0)).width == 1000
