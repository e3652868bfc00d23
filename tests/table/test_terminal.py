import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from agents.solve import solve


@pytest.fixture
def play(command, monkeypatch):
    def run(typed, *words):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return command("play", "--terminal", "--data", "data", *words)

    return run


def test_a_piped_game_with_hints_and_slips(play):
    rules = {"boxes": ["ones", "sixes", "straight"]}
    solve(rules=rules, players=2)
    Path("rules.yaml").write_text(json.dumps(rules))
    typed = "hnit straight\nwhat\nones\nones\nsixes\nstraight"
    status, out, _ = play(typed, "--opponent", "club", "--rules", "rules.yaml")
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
    with subprocess.Popen(words, preexec_fn=restore_ctrl_c, env=os.environ | {"LANG": "de_DE.UTF-8"}, **pipes) as game:
        while (letter := game.stdout.read(1)) != b">":
            assert letter
        game.send_signal(signal.SIGINT)
        assert (game.wait(100), game.stderr.read()) == (130, b"")
        assert b"Das Spiel ist gespeichert" in game.stdout.read()


def test_yahtzee_shows_its_bonuses_and_explains_a_joker(play, table):
    game = table.new_game("Ada", env="Yahtzee-v0")
    table.arrange(game, dice=[4] * 5, cards=[{"five_of_a_kind": 50, "sixes": 24}])
    out = play("chance\nrecord 4\n")[1]
    assert re.search(r"Upper bonus +24/63", out)
    assert "Yahtzee is filled, so these dice can go only in the box of their own face." in out
    assert "must go in the box of their own face." in out.partition("Ada>")[2]
    assert "Fours for 20, and a bonus of 100" in out
