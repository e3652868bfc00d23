"""The checkers of Gymnasium, Stable-Baselines3 and PettingZoo, on every game. They tell of most faults by warnings."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from general_env import aec_env
from general_env.env import GameEnv
from general_env.observations import FORMS
from general_env.registry import GAMES

# Our own warning. Two of the checkers draw their actions without the mask.
FORFEIT = "action .* is illegal.*That forfeits the game"
# Stable-Baselines3 prefers vectors. These keys have a row for each seat or place, and its policies flatten them.
ROWS = "Your observation (opponents|.*bonuses|armies|pieces|reserve|spots|supply|support_used) has an unconventional"


def fails_on_warnings(*allowed):
    ignored = (f"ignore:{text}" for text in (*allowed, ".*Conquest-v0 is out of date"))
    # An unclosed file is reported whenever it is collected, so it may be any earlier test's.
    return pytest.mark.filterwarnings("error", "ignore::ResourceWarning", *ignored)


# Each form and each number of players comes up for every game and map, though not in every combination.
each_game = pytest.mark.parametrize(
    ("env_id", "rules", "players", "observation"),
    [
        pytest.param(
            kind.id,
            rules | ({"max_turns": 6} if "max_turns" in kind.rules_type.model_fields else {}),
            players,
            form,
            id=f"{kind.id}-{rules.get('map', players)}-{form}",
        )
        for shift, kind in enumerate(GAMES.values())
        for rules in kind.bundled_rules()
        for form, players in zip(
            ("dict", "flat", "features", FORMS[-1 - shift % 2]),
            np.roll(np.clip([1, 2, 8, 3], kind.player_counts[0], kind.player_counts[-1]), shift).tolist(),
            strict=True,
        )
    ],
)


@fails_on_warnings(FORFEIT)
@each_game
def test_gymnasium(env_id, rules, players, observation):
    opponent = {"flat": "self", "features": "heuristic"}.get(observation) if players > 1 else None
    env = gymnasium.make(
        f"general_env:{env_id}", rules=rules, players=players, observation=observation, opponent=opponent
    )
    check_env(env.unwrapped, skip_render_check=observation != "dict")  # The form does not change a picture.


@fails_on_warnings(FORFEIT, ROWS)
@each_game
def test_stable_baselines(env_id, rules, players, observation):
    sb3_check_env(gymnasium.make(env_id, rules=rules, players=players, observation=observation))


@fails_on_warnings()
@each_game
def test_pettingzoo(env_id, rules, players, observation):
    def make():
        return aec_env(env_id, rules=rules, players=players, observation=observation)

    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=100)


@fails_on_warnings(FORFEIT)
@pytest.mark.parametrize("observation", ["dict", "flat"])
def test_the_adapters_carry_the_toy_game(bluff, observation):
    spec = EnvSpec(bluff, GameEnv, kwargs={"env_id": bluff, "observation": observation})
    for opponent in (None, "self"):
        check_env(gymnasium.make(spec, opponent=opponent).unwrapped)
    api_test(aec_env(bluff, observation=observation))
