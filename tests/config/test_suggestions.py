"""What an unknown name is told."""

import re

import pytest

from agents.config.schema import WrittenConfig
from agents.config.usual_keys import USUAL_KEYS
from general_env.settings.document import dotted


@pytest.mark.parametrize(
    ("typed", "ours"),
    [
        ("n_timesteps", "'total_steps'"),
        ("steps", "'total_steps'"),
        ("n_envs", "'env.num_envs'"),
        ("env.n_envs", "'env.num_envs'"),
        ("ppo.n_steps", "'ppo.rollout_steps'"),
        ("ppo.ent_coef", "'ppo.entropy_start' to 'ppo.entropy_end'"),
        ("ppo.learning_rate", "'optimizer.learning_rate'"),
        ("gamma", "'ppo.gamma' or 'dqn.gamma'"),
        ("use_sde", "no counterpart"),
        ("eval", "Did you mean 'evaluation'"),
        ("env.rules.map", "with --env or env.id"),
    ],
)
def test_a_key_from_elsewhere_is_told_ours(typed, ours, command):
    status, _, error = command("train", "--config", "quickstart", f"{typed}=1")
    assert status == 2
    assert ours in error


def test_the_advice_names_only_keys_that_exist():
    named = set(re.findall(r"'([\w.]+)'", " ".join(USUAL_KEYS.values())))
    assert named and named <= dict(dotted(WrittenConfig().model_dump())).keys()


@pytest.mark.parametrize(
    "words",
    [
        ("train", "--config", "quickstart", "env.rules.teams=3"),
        ("train", "--config", "quickstart", "max_steps=3"),
        ("train", "--config", "quickstart", "algo=trpo"),
        ("train", "--steps", "3"),
        ("evaluate", "greedy", "--env", "Go-v0"),
    ],
)
def test_nothing_is_suggested_when_nothing_is_near(words, command):
    status, _, error = command(*words)
    assert (status, "The choices are" in error, "Did you mean" in error) == (2, True, False)
