import io
import json
import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from support import ROOT, python
from support.table import open_table

from agents.arena import arena
from agents.evaluate import evaluate
from agents.plugins import Field, PlainGame, check_game, register
from agents.system.user_code import run_file
from general_env import aec_env, make_game

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
PIG = ROOT / "examples/pig.py"


class HighCard(PlainGame):
    """Each player may swap their secret card for the top of the deck."""

    actions = ("keep", "swap")
    player_counts = (1, 2, 3)
    fields = {"card": Field(1, 9, per_seat=True, seen_by="owner"), "deck": Field(1, 9, shape=3, seen_by="nobody")}  # noqa: RUF012

    def start(self, state, rng):
        state.card, state.deck = rng.integers(1, 10, self.players), rng.integers(1, 10, 3)

    def step(self, state, action, rng):
        if action:
            state.card[state.seat] = state.deck[state.seat]
        state.over, state.seat = state.seat == self.players - 1, (state.seat + 1) % self.players

    def scores(self, state):
        return state.card


class Guessed(HighCard):
    def guess(self, state, rng):
        own = state.card[state.seat]
        self.start(state, rng)
        state.card[state.seat] = own


def test_pig_keeps_the_contract_and_passes_the_checkers():
    run_file(PIG)
    assert len(PIG.read_text().splitlines()) <= 80
    check_game("Pig-v0", rules={"goal": 20})
    check_env(gymnasium.make("Pig-v0", opponent="heuristic", render_mode="rgb_array").unwrapped)
    api_test(aec_env("pig", players=3, rules={"goal": 20}), num_cycles=100)


def test_pig_is_trained_by_self_play_scored_in_a_process_and_reported_without_its_code(command, own_registry):
    short = "total_steps=100k", "env.rules.goal=30", "evaluation.games=20"
    assert command("train", "--code", PIG, "--config", PIG.with_suffix(".yaml"), "--out", "run", *short)[0] == 0
    Path("timid.py").write_text("def agent(observation, mask):\n    return int(mask[1])\n")
    assert (
        json.loads(command("evaluate", "--code", PIG, "run", "--opponent", "timid.py", "--games", 300, "--json")[1])[0][
            "share"
        ]
        > 0.6
    )
    own_registry()
    assert "needs the game 'Pig-v0', which pig.py registered" in command("evaluate", "run")[2]
    assert "Pig-v0 for 2 players (goal 30" in command("report", "run")[1]


def test_pig_is_played_at_the_table_and_in_the_terminal(command, monkeypatch):
    run_file(PIG)
    with open_table() as table:
        assert table.ask("lobby")["games"][-1]["about"].startswith("Roll a die")
        game = table.new_game("Ada", ["club"], env="Pig-v0", goal=10)
        assert table.hint(game)["moves"][0]["move"] == {"action": 0, "name": "roll"}
        assert table.post(f"games/{game['id']}/moves", json={"version": 0, "move": {"action": 1}}).status_code == 422
        game = table.finish(game, lambda game: game["position"]["choices"][-1])
        assert game["scores"][game["winners"][0]] >= 10
    monkeypatch.setattr(sys, "stdin", io.StringIO("rol\n"))
    out = command("play", "--env", "pig", "--terminal", "--data", "data")[1]
    assert "1) roll" in out
    assert "Ada: roll" in out


def test_hidden_fields_stay_hidden_and_a_search_needs_a_guess():
    register("game", "High-v0", HighCard)
    register("game", "Guessed-v0", Guessed)
    for env_id in ("High-v0", "Guessed-v0"):
        check_game(env_id)
    game = make_game("high", players=3)
    state = game.start(50, np.random.default_rng(0))
    view = game.view(state, np.full(50, 2))
    assert (list(view), view["card"][:, 0].tolist()) == (
        ["card", "seat", "to_move", "legal"],
        state["card"][:, 2].tolist(),
    )
    assert "needs its method guess" in arena(["search", "random", "random"], "high", games=4).failed["search"]
    assert evaluate("search", "guessed", players=2, games=60).share > 0.55
    with open_table() as table:
        game = table.new_game("Ada", ["club"], env="High-v0")
        assert (game["scores"], "deck" in str(table.ask(f"games/{game['id']}/export"))) == ([0, 0], False)


def test_a_game_without_a_heuristic_is_measured_against_random_play(command):
    register("game", "High-v0", HighCard)
    Path("high.yaml").write_text(
        "env: {id: high, opponent: self, num_envs: 16}\ntotal_steps: 128\nevaluation: {games: 9}"
    )
    assert "against random" in command("train", "--config", "high.yaml")[1]
    assert "share of wins against random" in command("report", "runs")[1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"step": lambda self, state, action, rng: None}, "random play must end within 1,000 moves"),
        ({"step": lambda self, state, action, rng: state}, "in place"),
        (
            {"step": lambda self, state, action, rng: setattr(state, "cards", 1)},
            r"(?s)failed in <lambda>.*cards.*line \d+",
        ),
        ({"step": lambda self, state, action, rng: setattr(state, "deck", [1, 2, 10])}, "from 1 to 9, and became 10"),
        ({"step": lambda self, state, action, rng: setattr(state, "deck", [1.5] * 3)}, "must hold whole numbers"),
        ({"start": lambda self, state, rng: setattr(state, "deck", random.choices(range(1, 10), k=3))}, "same seed"),
        ({"legal": lambda self, state: [False, False]}, "allow one until the game is over"),
        ({"legal": lambda self, state: [0, 1, 2]}, "True or False for each of 2 actions"),
        ({"scores": lambda self, state: None}, "a number for each of 1 seats"),
        ({"guess": lambda self, state, rng: self.start(state, rng)}, "must leave the mover's observation"),
        ({"heuristic": lambda self, observation, mask: 7}, "chose action 7"),
        ({"start": lambda self, state, rng: setattr(self, "trump", 1)}, "self.trump would be shared"),
        ({"legal_moves": lambda self, state: [True, False]}, "has 'legal_moves' but no 'legal'"),
        (
            {
                "guess": lambda self, state, rng: None,
                "player_counts": (1,),
                "fields": {"deck": HighCard.fields["deck"], "card": Field(1, 9, per_seat=True)},
            },
            "at random",
        ),
        ({"text": lambda self, observation: None}, "must return a string"),
        ({"step": lambda self, state, action, rng: setattr(state, "over", True)}, "every seat must get to move"),
        ({"fields": {"seat": Field(0, 1)}}, "a name that every game uses"),
    ],
)
def test_a_broken_game_is_told_what_is_wrong(changes, cause):
    with pytest.raises(ValueError, match=cause):
        register("game", "Broken-v0", type("Broken", (HighCard,), changes))
        check_game("Broken-v0")


def test_the_widest_field_is_scaled_like_any_other():
    class Wide(PlainGame):
        actions, player_counts = ("end",), (1,)
        fields = {"money": Field(-2_000_000_000, 2_000_000_000)}  # noqa: RUF012

        def start(self, state, rng):
            state.money = 1_000_000_000

        def step(self, state, action, rng):
            state.over = True

        def scores(self, state):
            return [0]

    register("game", "Wide-v0", Wide)
    assert gymnasium.make("Wide-v0", observation="features").reset(seed=0)[0][0] == 0.75


def test_a_spawned_worker_knows_a_game_that_a_script_registered():
    Path("script.py").write_text(
        """
import gymnasium
if __name__ == "__main__":
    from agents.plugins import Field, PlainGame, register
    class Once(PlainGame):
        actions, fields, player_counts = ("end",), {"points": Field(0, 7)}, (1,)
        def step(self, state, action, rng):
            state.points, state.over = 7, True
        def scores(self, state):
            return [state.points]
    register("game", "Once-v0", Once)
    envs = gymnasium.make_vec("Once-v0", 1, vectorization_mode="async", vector_kwargs={"context": "spawn"})
    envs.reset(seed=0)
    print(envs.step([0])[1])
    envs.close()
"""
    )
    assert python("script.py").stdout == "[7.]\n"
