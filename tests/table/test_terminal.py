import io
import re
import signal
import subprocess
import sys

import pytest

from agents.games.dice.terminal import DiceTerminal
from agents.games.texts import Texts
from agents.games.typos import folded
from general_env import BOXES, make_game


@pytest.fixture
def play(command, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")

    def run(typed, *words):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return command("play", "--terminal", "--data", "data", *words)

    return run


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
    shown = {"dice": [3, 6, 2, 3, 5], "locked": [False] * 5}
    move = DiceTerminal(make_game(env_id), Texts("en")).read_move(folded(typed), shown)
    assert (move and move.get("record", move.get("faces"))) == meant


def test_a_piped_game_with_hints_and_slips(play, solved_duel):
    status, out, _ = play("hnit straight\nwhat\nones\nones\n" + "\n".join(BOXES[1:]), "--opponent", "club")
    assert status == 0
    assert all(
        part in out
        for part in (
            "1-3-4-5-6",
            "Winning chances",
            "does not name one of your moves",
            "That box is already filled.",
            "better:",
        )
    )
    assert re.search(r"(wins|share the win) with \d+ points", out)


def test_the_end_of_input_saves_and_the_next_start_goes_on(play):
    def last_throw(out):
        return re.findall(r"Round \d.*", out)[-1]

    status, out, _ = play("ones\nroll\n", "--players", 1)
    assert status == 0
    assert "The game is saved" in out
    assert last_throw(out).startswith("Round 2, Throw 2 of 3")
    assert last_throw(play("quit\n")[1]) == last_throw(out)


def test_names_stay_text(play, table):
    table.new_game("[bold red]Ada :cat: {x}", ["club"], ["club"])
    out = play("")[1]
    assert out.count("[bold red]Ada :cat: {x}") == 3
    assert "Club player 1, Club player 2" in out


def test_ctrl_c_saves():
    words = [sys.executable, "-m", "agents.play", "--terminal", "--players", "1", "--data", "data"]
    restore_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (background jobs ignore it)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, preexec_fn=restore_ctrl_c, env={"LANG": "de_DE.UTF-8"}, **pipes) as game:
        while (letter := game.stdout.read(1)) != b">":
            assert letter
        game.send_signal(signal.SIGINT)
        assert (game.wait(100), game.stderr.read()) == (130, b"")
        assert b"Das Spiel ist gespeichert" in game.stdout.read()
