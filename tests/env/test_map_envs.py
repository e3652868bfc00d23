"""What the environments of Conquest and Orders have in common."""

import pickle

import gymnasium
import numpy as np
import pytest
from support.maps import on_each_map, playthrough, random_play, recording

import general_env
from agents.registry import load_agent
from general_env.errors import UserError


@on_each_map
def test_the_recorded_playthrough(env_id, name):
    """A difference here is a change of rules, observation or actions, which needs a new id."""
    assert playthrough(env_id, name) == recording(env_id, name).read_text(encoding="utf-8")


@on_each_map
def test_every_render_mode_and_a_pickled_env(env_id, name, capsys):
    shown = {}
    for mode in ("ansi", "rgb_array", "human"):
        env = gymnasium.make(env_id, rules={"map": name}, render_mode=mode)
        env.reset(seed=0)
        shown[mode] = pickle.loads(pickle.dumps(env)).render()
    assert all(place in shown["ansi"] for place in env.unwrapped.game.names)
    assert shown["ansi"] in capsys.readouterr().out
    assert shown["rgb_array"].shape[1:] == (1000, 3) and len(np.unique(shown["rgb_array"])) > 100


@on_each_map
def test_nothing_that_a_player_sees_depends_on_the_other_hand(env_id, name):
    game, rng, redealt = general_env.make_game(env_id, rules={"map": name}), np.random.default_rng(0), 0
    for _, state in zip(range(250), random_play(game, 30), strict=False):
        for seat in (0, 1):
            seats = np.full(len(state), seat)
            other = game.state_from(view := game.view(state, seats), rng)
            redealt += (other["hand"] != state["hand"]).any(axis=(1, 2)).sum()
            assert all(np.array_equal(values, view[key]) for key, values in game.view(other, seats).items())
            assert np.array_equal(game.legal_in(state, view), game.legal(view))
            game.check_view(game.view(other, 1 - seats))
            # Nor does who is asked next, or what for.
            actions = np.where(game.seat(state) == seat, game.mask(view).argmax(axis=1), -1)
            after = state.copy()
            for games in (after, other):
                game.step(games, actions, np.random.default_rng(1))
            assert np.array_equal(after[["mover", "phase"]], other[["mover", "phase"]])
    assert redealt > 100


@pytest.mark.parametrize(
    ("env_id", "change", "cause"),
    [
        ("Conquest-v0", {"hand": [1, 0, 0]}, "do not add up"),
        ("Conquest-v0", {"armies": np.ones((2, 42), int)}, "exactly one"),
        ("Conquest-v0", {"phase": 5}, "'source' cannot be -1"),
        ("Orders-v0", {"phase": 2}, "'spot' cannot be -1"),
        ("Orders-v0", {"phase": 9}, "no legal move"),
    ],
)
def test_an_impossible_observation_is_refused(env_id, change, cause):
    observation, _ = gymnasium.make(env_id, opponent="self").reset(seed=0)
    with pytest.raises(UserError, match=cause):
        load_agent("heuristic", env_id).predict(observation | change)


def test_rules_that_never_let_the_learner_move_are_refused():
    with pytest.raises(UserError, match="games end before seat 1 can move"):
        gymnasium.make("Conquest-v0", rules={"map": "isles", "max_turns": 1, "setup": "random"}, seat=1).reset(seed=0)
