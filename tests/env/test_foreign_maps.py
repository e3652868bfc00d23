"""The map files of Conquest and Domination, and generated maps."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from general_env import make_game
from general_env.errors import Notice, UserError

pytestmark = pytest.mark.filterwarnings("ignore::general_env.errors.Notice")
CONQUEST = """Drawn one rainy day
[Map]
author=nobody
image=fjords.bmp
[Continents]
North=2
Süd Land=1
[Territories]
Fjord,10,10,North,Tundra,Grüne Au
Tundra,30,10,North
Grüne Au,10,30,Süd Land,Fjord,Delta
Delta,30,30,Süd Land
"""
DOMINATION = """; Drawn one rainy day
name Fjords
[files]
pic fjords.png
[continents]
North 2 blue
Süd_Land 1 #00ff00
[countries]
1 Fjord 1 10 10
2 Tundra 1 30 10
3 Grüne_Au 2 10 30
4 Delta 2 30 30
[borders]
1 2 3
3 1 4
"""


def game_on(text, encoding="utf-8", env_id="Conquest-v1"):
    Path("own.map").write_bytes(text.encode(encoding))
    return make_game(env_id, rules={"map": "own.map"})


@pytest.mark.parametrize("text", [CONQUEST, DOMINATION])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_both_forms_as_people_save_them(text, encoding):
    text = text.replace("[Continents]", "[CONTINENTS] ").replace("[borders]", "[Borders]").replace(",North", ", north")
    for ending in ("\n", " \r\n\r\n", "\r"):
        game = game_on(text.replace("\n", ending), encoding)
        assert (game.names, game.borders) == (["Fjord", "Tundra", "Grüne Au", "Delta"], [[1, 2], [0], [0, 3], [2]])
        assert (game.regions, game.map.continents) == (
            {"North": [0, 1], "Süd Land": [2, 3]},
            {"North": 2, "Süd Land": 1},
        )


@pytest.mark.parametrize(("text", "section"), [(CONQUEST, "Continents"), (DOMINATION, "borders")])
def test_a_comment_may_end_any_line_and_a_missing_section_is_named(text, section):
    assert game_on(text.replace("\n", ";so\n")).borders == game_on(text).borders
    with pytest.raises(UserError, match=f"none named .{section.lower()}"):
        game_on(text.replace(section, section[:-1]))


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "cause"),
    [
        (CONQUEST, "North,Tundra", "North,Tundr", 9, "unknown territory 'Tundr'. Did you mean 'Tundra'?"),
        (CONQUEST, "30,10,North", "30,10,Nord", 10, "unknown continent 'Nord'"),
        (CONQUEST, "30,10,North", "30,North", 10, "name, x, y, continent, neighbours"),
        (CONQUEST, "30,10,North", "30,ten,North", 10, "number"),
        (CONQUEST, "North=2", "North", 6, "name=bonus"),
        (CONQUEST, "North=2", "North=-2", 6, "at least 0"),
        (CONQUEST, "Delta,30", "tundra,30", 12, "given twice, first in line 10"),
        (CONQUEST, "Fjord,Delta", "Fjord", 12, "not connected"),
        (
            CONQUEST,
            "North,Tundra,Grüne Au\nTundra,30,10,North\nGrüne Au,10,30,Süd Land,Fjord",
            "North\nTundra,30,10,North\nGrüne Au,10,30,Süd Land,Tundra",
            9,
            "to 'Fjord'",
        ),
        (DOMINATION, "Tundra 1 30", "Tundra 1 2 30", 10, "number name continent x y"),
        (DOMINATION, "Tundra 1 30 10", "Tundra 1 2", 10, "number name continent x y"),
        (DOMINATION, "3 1 4", "3 1 5", 15, "no country has the number 5"),
        (DOMINATION, "3 1 4", "3 1 Delta", 15, "number neighbours"),
        (DOMINATION, "Delta 2", "Delta 3", 12, "no continent has the number 3"),
        (DOMINATION, "4 Delta", "2 Delta", 12, "the number 2 is given twice"),
    ],
)
def test_a_broken_map_gets_its_line_and_cause(text, old, new, line, cause):
    with pytest.raises(UserError) as error:
        game_on(text.replace(old, new))
    assert str(error.value).startswith(f"own.map, line {line}: ") and cause in str(error.value)


def test_what_is_harmless_is_mended_with_a_notice():
    text = CONQUEST.replace("North=2", "North=2\nAtlantis=9").replace("Tundra,30,10,North", "Tundra,10,10,North,Tundra")
    with pytest.warns(Notice) as notices:
        game = game_on(text)
    assert sorted(str(notice.message) for notice in notices) == [
        "own.map, line 10: 'Tundra' does not list 'Fjord' in return. The border is taken to go both ways. "
        "The map has 2 such borders",
        "own.map, line 11: the border of 'Tundra' with itself is dropped",
        "own.map, line 7: the continent 'Atlantis' has no territory, and is dropped",
    ]
    assert len({land.at for land in game.lands}) == 4 and game.borders == game_on(CONQUEST).borders


def test_the_limits_and_other_files():
    def chain(size):
        lines = (f"{'T' * 57}{n},{n},0,All,{'T' * 57}{(n + 1) % size}" for n in range(size))
        return "[Continents]\nAll=1\n[Territories]\n" + "\n".join(lines)

    assert len(game_on(chain(320)).names) == 320
    for text, cause in ((chain(321), "2 to 320 territories, and this one has 321"), ("GIF89a", "has no section")):
        with pytest.raises(UserError, match=cause):
            game_on(text)
    with pytest.raises(UserError, match="only Conquest-v1 reads"):
        game_on(CONQUEST, env_id="conquest")


@pytest.mark.parametrize("size", [4, 12, 42, 150, 320])
def test_generated_maps_have_continents_and_bottlenecks(size):
    game = make_game("Conquest-v1", rules={"map": f"generated-{size}-3"})
    home = game.map.continent_of_each()
    crossing = [home[place] != home[other] for place, others in enumerate(game.borders) for other in others]
    assert len(game.names) == size and len(game.regions) >= 2 and min(map(len, game.regions.values())) >= 2
    assert np.mean(crossing) <= 0.5 and 1.5 <= len(crossing) / size <= 5


def test_a_generated_name_stands_for_one_map_in_every_release():
    maps = [make_game("Conquest-v1", rules={"map": f"generated-30-{seed}"}).map.model_dump_json() for seed in (7, 8)]
    assert maps[0] != maps[1] and hashlib.sha256(maps[0].encode()).hexdigest()[:12] == "43e55cce51ff"
    with pytest.raises(UserError, match="generated-TERRITORIES-SEED, with 4 to 320"):
        make_game("Conquest-v1", rules={"map": "generated-321-0"})


def test_an_encoding_that_was_guessed_is_named_with_an_example():
    Path("own.map").write_bytes(CONQUEST.replace("Süd Land", "South").replace("Grüne Au", "Казань").encode("cp1251"))
    with pytest.warns(Notice) as notices:
        make_game("Conquest-v1", rules={"map": "own.map"})
    assert "read as Windows-1252, which gives 'Êàçàíü'" in str(notices[0].message)
