"""What Conquest and Orders have in common: the environments, secrets, agents and commands."""

import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from support import curve, tiny_config
from support.maps import MAPS, Match, playthrough, random_play, recording
from support.toy_game import SWAP, Bluff

import general_env
from agents.evaluate import evaluate
from agents.players.search import Search
from agents.registry import load_agent
from agents.train import train
from general_env.errors import UserError

on_each_map = pytest.mark.parametrize(("env_id", "name"), MAPS)


def short(env_id, name):
    return {"map": name} | ({"max_turns": 6} if env_id == "Conquest-v0" else {})


@on_each_map
def test_the_recorded_playthrough(env_id, name):
    """A difference here is a change of rules, observation or actions, which needs a new id."""
    assert playthrough(env_id, name) == recording(env_id, name).read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore")
@on_each_map
def test_the_libraries_own_checks(env_id, name):
    rules = short(env_id, name)
    for keywords in (
        {},
        {"observation": "flat", "opponent": "self"},
        {"observation": "features", "opponent": "heuristic"},
    ):
        check_env(gymnasium.make(env_id, rules=rules, **keywords).unwrapped, skip_render_check=bool(keywords))
    sb3_check_env(gymnasium.make(env_id, rules=rules, observation="flat"))
    api_test(general_env.aec_env(env_id, rules=rules, observation="flat"))
    seed_test(lambda: general_env.aec_env(env_id, rules=rules, observation="flat"))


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
            game.check_view(game.view(other, 1 - seats))
            # Nor does who is asked next, or what for.
            actions = np.where(game.seat(state) == seat, game.mask(view).argmax(axis=1), -1)
            after = state.copy()
            for games in (after, other):
                game.step(games, actions, np.random.default_rng(1))
            assert np.array_equal(after[["mover", "phase"]], other[["mover", "phase"]])
    assert redealt > 100


@on_each_map
def test_the_heuristic_beats_random_play_by_its_own_legal_choices(env_id, name):
    agent = load_agent("heuristic", env_id, rules={"map": name})
    assert evaluate(agent, opponent="random", games=200).share >= 0.97
    for _, state in zip(range(300), random_play(agent.game, 30), strict=False):
        view = agent.game.view(state, agent.game.seat(state))
        anything = np.ones((len(state), agent.game.n_actions), bool)
        assert agent.game.mask(view)[np.arange(len(state)), agent.act(view, anything, None)].all()


@pytest.mark.parametrize(("env_id", "name"), [pair for pair in MAPS if pair[1] != "world"])
def test_the_shipped_agents_beat_the_heuristic(env_id, name):
    assert evaluate("selfplay", env_id, rules={"map": name}, games=300).share > 0.6


def test_a_shipped_agent_brings_its_only_map_and_is_refused_on_another():
    assert load_agent("selfplay", "conquest").game.variant == "isles"
    with pytest.raises(UserError, match=r"selfplay was trained for isles, and not for .*world"):
        load_agent("selfplay", "conquest", rules={"map": "world"})


def test_search_beats_its_own_guide():
    assert evaluate("search", "orders", games=6).share > 0.8


def test_search_plays_any_game_and_plans_on_no_single_deal():
    game, rng = Bluff(Bluff.rules_type()), np.random.default_rng(0)
    state = game.start(12, rng)
    state["seat"] = 1
    view = game.view(state, game.seat(state))
    actions, cards = Search(game, simulations=256).act(view, game.mask(view), rng), view["card"][:, 0]
    assert {0, 4} <= set(cards) and (actions[cards == 0] == SWAP).all() and (actions[cards == 4] != SWAP).all()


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


def test_a_game_with_no_rounds_left_ends():
    match = Match("orders")
    match["rounds_left"] = 0
    match.play("pass", "pass")
    assert match.phase == "over"


@pytest.mark.parametrize(("env_id", "name", "algo"), [("Conquest-v0", "world", "ppo"), ("Orders-v0", "island", "dqn")])
def test_training_and_the_commands(env_id, name, algo, command):
    rules = {"map": name} | ({"max_turns": 1, "setup": "random"} if env_id == "Conquest-v0" else {"rounds": 1})
    folder = train(tiny_config(algo, env={"id": env_id, "rules": rules, "opponent": "self"}))
    (result,) = json.loads(command("evaluate", folder, "--json")[1])
    assert (result["games"], result["optimum"]) == (2000, None)
    assert result["share"] == pytest.approx(curve(folder, "eval/share/heuristic")[-1][1])
    assert json.loads(command("arena", folder, "heuristic", "--games", 20, "--json")[1])["pairs"][0]["games"] == 20
    assert command("report", folder)[0] == 0
    assert "share of wins against heuristic" in Path("report/report.md").read_text()
    status, _, error = command("solve", "--env", env_id)
    assert status == 2 and env_id in error


def test_a_network_refuses_a_map_whose_places_are_numbered_otherwise():
    own = general_env.make_game("orders").map.model_dump()
    folder = train(tiny_config(env={"id": "orders", "rules": {"map": own, "rounds": 1}}, total_steps=128))
    with pytest.raises(UserError, match="cannot read the observations"):
        load_agent(folder, rules={"map": own | {"areas": dict(reversed(own["areas"].items()))}})


def test_rules_that_never_let_the_learner_move_are_refused():
    with pytest.raises(UserError, match="games end before seat 1 can move"):
        gymnasium.make("Conquest-v0", rules={"map": "isles", "max_turns": 1, "setup": "random"}, seat=1).reset(seed=0)


def test_the_map_flag_goes_over_a_rules_file(command):
    Path("rules.yaml").write_text("{map: world, max_turns: 2}")
    out = command("evaluate", "random", "--env", "conquest", "--rules", "rules.yaml", "--map", "Isles", "--games", 2)[1]
    assert "(map isles, max_turns 2)" in out
    assert "in '--map isles': unknown key 'map'" in command("evaluate", "random", "--map", "isles")[2]
