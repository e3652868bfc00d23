"""What the games say in each language, and what they understand."""

import json
import re

import numpy as np
import pytest
from support import ROOT
from support.maps import MAPS

from agents.games.catalogue import KITS
from agents.games.dice.terminal import DiceTerminal
from agents.games.texts import LANGUAGE_FILES, LANGUAGES, Texts
from agents.games.typos import folded
from general_env import make_game

NAMES = ["Ada", "Bo", "Cy", "Di"]


def test_every_text_is_there_in_every_language():
    english, *others = (json.loads((LANGUAGE_FILES / f"{language}.json").read_text("utf-8")) for language in LANGUAGES)
    for texts in others:
        assert texts.keys() == english.keys()
        assert all(set(re.findall(r"{\w+}", texts[key])) == set(re.findall(r"{\w+}", english[key])) for key in english)
    scripts = "".join(path.read_text("utf-8") for path in (ROOT / "agents").rglob("*.js"))
    used = set(re.findall(r'\bt\("([\w.]+)"', scripts))
    assert len(used) > 50
    assert used - english.keys() == set()


@pytest.mark.parametrize(("env_id", "name"), MAPS)
def test_every_position_move_and_event_has_its_words_in_every_language(env_id, name, capsys):
    rules = {"troops": 12} if env_id == "Orders-v0" else {"max_turns": 12}
    game = make_game(env_id, rules={"map": name} | rules, players=4 if env_id == "Conquest-v1" else 2)
    adapter, rng = KITS[env_id].adapter(game), np.random.default_rng(0)
    terminals = [KITS[env_id].terminal(game, Texts(language), NAMES[: game.players]) for language in LANGUAGES]
    prefix = adapter.name
    assert all(f"{prefix}.prompt.{phase}" in Texts("en") for phase in {*game.phases} - {"over", "target", "send"})
    assert all(f"{prefix}.move.{action}" in Texts("en") for action in game.wording)
    assert all(f"{prefix}.did.{action}" in Texts("en") for action in game.wording.keys() - {*adapter.not_logged})
    assert all(f"{prefix}.event.{kind}" in Texts("en") or kind in adapter.not_logged for kind, *_ in game.events)
    position, phases = adapter.start(rng), set()
    while (mover := adapter.mover(position)) is not None:
        shown = adapter.show(position, mover)
        for terminal in terminals if shown["phase"] not in phases else ():
            terminal.print_position(shown, [0] * game.players)
            assert "{" not in terminal.rules_text() + capsys.readouterr().out
        phases.add(shown["phase"])
        assert f"{prefix}.prompt.{shown['asks']}" in Texts("en")
        move = shown["choices"][rng.integers(len(shown["choices"]))]["move"]
        position = json.loads(json.dumps(adapter.play(position, move, rng)[0]))
    assert len(phases) >= 6


def test_the_terminal_shows_zones_and_spots(capsys):
    game = make_game("orders", rules={"map": "island"})
    adapter = KITS[game.id].adapter(game)
    shown = adapter.show(adapter.start(np.random.default_rng(0)))
    KITS[game.id].terminal(game, Texts("en"), NAMES[:2]).print_position(shown, [0, 0])
    assert "Middle Sky, Bunker, no drop, Barrage (Ada), Barrage (Bo)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("env_id", "typed", "meant"),
    [
        *(("general", typed, [3, 3]) for typed in ("3 3", "33", " HOLD 3,3 ", "hlod 3 3", "keep33", "halte 3 3")),
        *(("general", typed, []) for typed in ("roll", "r", "hold nothing", "würfeln")),
        *(
            ("general", typed, "full_house")
            for typed in ("Full House", "fullhouse", "ful hose", "record full_house", "full")
        ),
        *(("general", typed, "fives") for typed in ("fives", "score 5", "Fünfer", "cincos")),
        *(("general", typed, None) for typed in ("undo", "none", "done", "weiter", "no fives", "hold", "roll 1")),
        *(("wuerfelpoker", typed, None) for typed in ("pass", "yes")),
        ("general", "roll 2 5 6", [3, 3]),
        ("general", "roll again", []),
        ("general", "keep threes", [3, 3]),
        ("general", "4 of a kind", "four_of_a_kind"),
        ("general", "four of a kind", "four_of_a_kind"),
        ("general", "generala", "five_of_a_kind"),
        *(("general", typed, None) for typed in ("3 3 3", "7", "xyzzy", "hint", "help", "quit", "hold ones", "record")),
        ("wuerfelpoker", "jj10", [2, 3, 3]),
        ("wuerfelpoker", "hold A k", [5, 6]),
        ("wuerfelpoker", "strasse", "straight"),
        ("wuerfelpoker", "record q", "fours"),
    ],
)
def test_typing_is_forgiven(env_id, typed, meant):
    shown = {"dice": [3, 6, 2, 3, 5], "locked": [False] * 5, "offers": {}}
    move = DiceTerminal(make_game(env_id), Texts("en"), NAMES[:1]).read_move(folded(typed), shown)
    assert (move and move.get("record", move.get("faces"))) == meant
