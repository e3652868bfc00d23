"""Programs as players, under our referee."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import gymnasium
import pytest
from support import ROOT

from agents.evaluate import evaluate
from agents.system import limits

BOT = """
import json, sys, time
heard = open(sys.argv[0] + ".log", "a")
for line in sys.stdin:
    print(line, end="", file=heard, flush=True)
    message = json.loads(line)
    if message["type"] == "turn":
        move = message["moves"][-1]
        %s
        print(json.dumps({"game": message["game"], "move": move}), flush=True)
    last = message
"""
MINI = ("--rules", "mini", "--games", 6, "--json")


def program(*words):
    return f"program:{shlex.join([sys.executable, *map(str, words)])}"


def bot(name, twist="pass"):
    Path(f"{name}.py").write_text(BOT % twist)
    return program("-S", f"{name}.py")


def heard_by(name):
    return [json.loads(line) for line in Path(f"{name}.py.log").read_text().splitlines()]


@pytest.mark.parametrize(
    "game",
    [
        ("--env", "yahtzee", "--games", 5),
        ("--env", "Conquest-v1", "--map", "isles", "--players", 4, "--games", 2),
        ("--env", "orders", "--games", 2),
    ],
    ids=lambda game: game[1],
)
def test_the_served_heuristic_plays_the_very_same_games(command, game):
    for name, log in (("heuristic", "direct"), (program("-m", "agents.serve", "heuristic"), "served")):
        assert command("evaluate", name, *game, "--log", log)[0] == 0
    direct, served = (
        [(line["game"], line["position"], line["move"]) for line in map(json.loads, Path(log).read_text().splitlines())]
        for log in ("direct", "served")
    )
    assert len(direct) > 40
    assert served == direct


def test_a_program_hears_of_each_move_once_and_its_own_are_answered(command):
    assert command("evaluate", bot("ada"), "--opponent", "greedy", *MINI)[0] == 0
    heard = heard_by("ada")
    assert [message["type"] for message in heard].count("hello") == 2  # It is started anew for the other seat.
    ends = [message for message in heard if message["type"] == "end"]
    assert sorted(end["seat"] for end in ends) == [0, 0, 0, 1, 1, 1]
    for end in ends:
        own = [message for message in heard if message.get("game") == end["game"]]
        assert [message["type"] for message in own] == ["turn", "accepted"] * 3 + ["end"]
        records = [event for message in own for event in message["events"] if event["action"] == "record"]
        cards = [{event["box"]: event["points"] for event in records if event["seat"] == seat} for seat in (0, 1)]
        assert (len(records), cards) == (6, end["state"]["cards"])


def test_a_log_that_ends_within_a_whole_move_carries_that_move_on(command):
    words = "evaluate", bot("ada"), "--env", "Conquest-v1", "--map", "isles", "--games", 1, "--json", "--log", "log"
    result, lines = command(*words)[1], Path("log").read_text().splitlines(keepends=True)
    cut = max(number for number, line in enumerate(lines, start=1) if '"then"' in line)
    Path("log").write_text("".join(lines[:cut]))
    assert (command(*words)[1], Path("log").read_text()) == (result, "".join(lines))


def test_retries_are_counted_and_graded_programs_get_none(command):
    stumbles = bot("ada", "move = move if last['type'] == 'illegal' else {'action': 'fly'}")
    one_game = ("--rules", "mini", "--games", 1, "--seed", 0, "--json")
    (retried,), (graded,) = (
        json.loads(command("evaluate", stumbles, *one_game, *more)[1]) for more in ((), ("--csv", "a"))
    )
    assert [(row["illegal"], row["forfeits"]) for row in (retried, graded)] == [(3, 0), (1, 1)]
    *_, refusal, end = heard_by("ada")
    assert (refusal["retries"], "'fly'" in refusal["reason"], end["forfeited_by"]) == (0, True, 0)


def test_one_that_hangs_dies_or_prints_nonsense_costs_only_itself(command, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_TO_LOAD", 3)
    monkeypatch.setattr(limits, "SECONDS_A_CALL", 0.5)
    twists = {
        "gave no answer": "time.sleep(999)",
        "exited with status 4": "sys.exit(4)",
        "printed 'thinking'": "print('thinking')",
        "more than 1,048,576 bytes": "print('x' * 2**21)",
        "the game 'mine'": "message['game'] = 'mine'",
    }
    broken = [bot(f"bot{number}", twist) for number, twist in enumerate(twists.values())]
    status, out, _ = command("evaluate", *broken, "program:no-such-program", "program:it's", bot("sound"), *MINI)
    *failed, sound = json.loads(out)
    assert status == 2
    assert all(
        cause in row["error"]
        for cause, row in zip([*twists, "failed to start", "cannot be split"], failed, strict=True)
    )
    assert sound["mean"] == evaluate(lambda _, mask: mask.nonzero()[0][-1], rules="mini", games=6).mean


def test_a_program_can_be_an_envs_opponent_but_no_config_can_name_one(command):
    env = gymnasium.make("general_env:Orders-v0", opponent=bot("ada"))
    _, info = env.reset(seed=0)
    while not (step := env.step(info["action_mask"].argmax()))[2]:
        info = step[-1]
    assert len(heard_by("ada")) > 10
    Path("run.yaml").write_text(json.dumps({"env": {"players": 2, "opponent": bot("ada")}}))
    assert "never run because a file names it" in command("train", "--config", "run.yaml")[2]


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_the_bot_in_javascript_plays_dice_and_on_a_map(command):
    Path("a class").mkdir()
    shutil.copy(ROOT / "examples/bot.js", "a class")
    (dice,) = json.loads(command("evaluate", "program:node */*.js", "--games", 20, "--json")[1])
    assert (dice["illegal"], dice["mean"] > 90) == (0, True)
    result = json.loads(
        command("arena", "heuristic", "program:node */*.js", "--env", "orders", "--games", 2, "--json")[1]
    )
    assert (result["failed"], result["pairs"][0]["games"]) == ([], 2)
