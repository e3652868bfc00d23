"""Games as text, and the example that scores a language model, against an endpoint of our own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gymnasium
import pytest
from support import ROOT

from agents.words import position_text, read_move, rules_text
from general_env import hold_action, make_game


def first_position(env_id, **keywords):
    env = gymnasium.make(f"general_env:{env_id}", **keywords)
    return env.unwrapped.game, env.reset(seed=0)[0]


@pytest.mark.parametrize("env_id", ["Wuerfelpoker-v0", "TripleYahtzee-v0", "Conquest-v1", "Orders-v0"])
def test_each_move_that_is_listed_is_read_as_itself(env_id):
    game, observation = first_position(env_id)
    listed = position_text(game, observation).partition("Legal moves:\n")[2].splitlines()
    assert len({read_move(game, observation, f" {move.upper()}.") for move in listed}) == len(listed) > 5


def test_the_text_stays_as_it_is():
    texts = []
    for env_id in ("General-v0", "Escalero-v0", "Orders-v0"):
        game, observation = first_position(env_id)
        texts += rules_text(game), position_text(game, observation)
    assert "\n\n".join(texts) + "\n" == (ROOT / "tests/fixtures/words.txt").read_text(encoding="utf-8")


def test_a_typed_move_is_read_as_in_the_terminal():
    game, observation = make_game("Escalero-v0", players=1), {"dice": [1, 1, 3, 6, 6], "roll": [1], "locked": [0] * 5}
    observation["scorecard"] = [2] + [-1] * 29
    assert read_move(game, observation, "keep A A") == hold_action(observation, [6, 6])
    assert read_move(game, observation, "ful house 2") == game.record_action("full_house", column=1)
    for typed, cause in {"record nines 1": "already filled", "hold Q": "none of", "hold 9 9 J A A": "nothing"}.items():
        with pytest.raises(ValueError, match=cause):
            read_move(game, observation, typed)


class Endpoint(BaseHTTPRequestHandler):
    """Takes the last legal move. With two sixes it needs a second try, and with two fives it never gets there."""

    def do_POST(self):
        server, messages = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        server.asked.append(position := messages[1]["content"])
        if len(server.asked) == server.stalls_at:
            server.released.wait(5)
            return
        if len(server.asked) > server.answers:
            self.send_error(401)
            return
        is_lost = "hold 5 5\n" in position or ("hold 6 6\n" in position and len(messages) == 2)
        content = "Let me think.\n" + ("I pass" if is_lost else f"My move: **{position.splitlines()[-3]}**")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.stalls_at, server.answers, server.released = [], 0, 10**6, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MODEL", "mock")
        monkeypatch.setenv("MODEL_SECONDS", "0.5")
        yield server
        server.released.set()
        server.shutdown()


def test_a_model_is_scored_through_illegal_answers_a_time_out_and_a_restart(command, endpoint):
    words = "evaluate", ROOT / "examples/language_model.py", "--positions", 30, "--json", "--log"
    (whole,) = json.loads(command(*words, "whole")[1])
    lines, requests = [json.loads(line) for line in Path("whole").read_text().splitlines()], len(endpoint.asked)
    assert 0 < whole["illegal"] == sum(line["position"]["dice"].count(5) > 1 and "illegal" in line for line in lines)
    assert requests > 30 + 2 * whole["illegal"]

    endpoint.asked, endpoint.stalls_at, endpoint.answers = [], 3, 20
    status, _, error = command(*words, "cut")
    kept = len(Path("cut").read_text().splitlines())
    assert (status, "401" in error, 5 < kept < 20) == (2, True, True)
    endpoint.asked, endpoint.stalls_at, endpoint.answers = [], 0, 10**6
    assert json.loads(command(*words, "cut")[1]) == [whole]
    assert Path("cut").read_text() == Path("whole").read_text()
    assert len(set(endpoint.asked)) == 30 - kept
