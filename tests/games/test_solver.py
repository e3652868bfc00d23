import json

import gymnasium
import numpy as np
import pytest
from support import card

from agents.games.dice.exact import mean_of_random_play
from agents.games.dice.solver import optimal_values
from agents.solve import solve
from general_env import make_game


@pytest.mark.parametrize(
    ("env_id", "best", "patterns_alone"),
    [
        ("General-v0", 160.102750, [10.965742, 11.079388, 11.732052, 2.808015]),
        ("Wuerfelpoker-v0", 149.356335, [5.377082, 11.098903, 11.742200, 2.326922]),
    ],
)
def test_the_figures_of_an_independent_solver(env_id, best, patterns_alone):
    values = optimal_values(make_game(env_id))
    assert values.value == pytest.approx(best, abs=1e-6)
    faces_alone = [face * 455 / 216 for face in range(1, 7)]
    assert values.between_turns[1 << np.arange(10)] == pytest.approx(faces_alone + patterns_alone, abs=1e-6)


def test_the_published_value_of_bozo():
    # From the working notes of "Estratégia, Bozó e Cadeias de Markov", rfgabs.github.io.
    assert solve(rules="bozo").value == pytest.approx(146.72838056, abs=1e-8)


def test_the_mean_of_random_play():
    assert mean_of_random_play(make_game("General-v0")) == pytest.approx(21.474677, abs=1e-6)


def test_action_values_of_a_position_worked_out_by_hand():
    position = {"dice": [2, 6, 6, 6, 6], "roll": 2, "scorecard": card("five_of_a_kind")}
    observation, info = gymnasium.make("General-v0").reset(options={"position": position})
    values = solve().action_values(observation)
    assert np.array_equal(np.isfinite(values), info["action_mask"])
    assert values[[0b11110, 0b11100, 0, 41]] == pytest.approx([60 / 6, 60 / 36, 60 / 1296, 0])


def test_the_command_shows_the_rules_and_the_value(command):
    status, out, _ = command("solve", "--rules", "bozo")
    assert status == 0
    assert "straight: 30" in out
    assert "146.728381" in out
    assert json.loads(command("solve", "--env", "würfelpoker", "--json")[1]) == {"value": pytest.approx(149.356335)}
