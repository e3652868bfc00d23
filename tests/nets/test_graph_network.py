"""The network that fits any map, and training it on a mix of them."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support import ROOT, curve, next_rollout, random_legal, scramble, trainer_for, weights
from support.runs import quick_config, train_in_two_parts

from agents.config.sections import NetworkConfig
from agents.nets.graph import GraphNetwork
from agents.nets.network import Compute
from agents.plugins import Algorithm, register
from agents.registry import load_agent
from agents.system.user_code import run_file
from agents.train import resume, train
from general_env import make_game
from general_env.errors import UserError

SHAPE = NetworkConfig(kind="graph", width=8, depth=2)
MIX = [{"map": "generated-6..9-1..999", "players": 3}, {"map": "isles"}]
ISLES_FILE = str(ROOT / "general_env/games/conquest/maps/isles.yaml")
HELD_OUT = {"map": "generated-7-0", "max_turns": 2, "setup": "random"}

pytestmark = pytest.mark.usefixtures("short_evaluations")


def graph_config(mix=MIX, **changes):
    env = {"id": "Conquest-v1", "rules": HELD_OUT, "opponent": "self", "mix": mix, "num_envs": 4}
    return quick_config(env=env | changes.pop("env", {}), **{"network": SHAPE.model_dump()} | changes)


def network_for(game):
    torch.manual_seed(0)
    return scramble(GraphNetwork(game.features(positions(game, 0)).shape[1], game, SHAPE, game.players, None))


def positions(game, moves=60, games=12):
    rng = np.random.default_rng(0)
    state = game.start(games, rng)
    for _ in range(moves):
        game.step(state, random_legal(game.mask(game.view(state, game.seat(state))), rng), rng)
    return game.view(state, game.seat(state))


@pytest.mark.parametrize("mix", [[], MIX])
def test_the_kernels_give_the_outputs_and_gradients_of_plain_torch(mix, monkeypatch):
    monkeypatch.setattr("agents.nets.graph._PLACES_A_PASS", 100)
    trainer, results = trainer_for(graph_config(mix)), []
    network, rollout = scramble(trainer.algorithm.network), next_rollout(trainer)
    for fast in (True, False):
        network.compute = Compute(fast=fast)
        outputs, values = network(rollout.observations, rollout.masks)
        loss = outputs[rollout.masks].sin().sum() + values.square().sum()
        results.append([outputs, values, *torch.autograd.grad(loss, list(network.parameters()))])
    assert not torch.equal(results[0][0], results[1][0])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


def test_renaming_and_reordering_the_places_changes_no_score():
    game = make_game("Conquest-v1", players=3)
    plan, order = game.map.model_dump(mode="json"), np.random.default_rng(0).permutation(len(game.names))
    lands = [(f"New {name}", plan["territories"][name]) for name in np.array(game.names)[order]]
    plan["territories"] = {name: land | {"borders": [f"New {it}" for it in land["borders"]]} for name, land in lands}
    plan["continents"] = dict(reversed(plan["continents"].items()))
    other, view = make_game("Conquest-v1", players=3, rules={"map": plan}), positions(game, 120, 40)
    picked = {key: np.where(view[key] < 0, -1, order.argsort()[view[key]]) for key in ("source", "target")}
    moved = view | picked | {"armies": view["armies"][:, :, order]}
    (scores, values), (moved_scores, moved_values) = (
        network_for(one)(torch.tensor(one.features(seen))) for one, seen in ((game, view), (other, moved))
    )
    actions = {(kind, place and place.removeprefix("New ")): n for n, (kind, place) in enumerate(other.numbering())}
    same = [actions[move] if move[1] else action for action, move in enumerate(game.numbering())]
    assert (view["source"] >= 0).any() and scores.std(dim=1).min() > 0.1
    torch.testing.assert_close([scores, values], [moved_scores[:, same], moved_values], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("env_id", "maps"),
    [
        ("Conquest-v0", ("isles", "world")),
        ("Conquest-v1", ("isles", "generated-30-1")),
        ("orders", ("alpine", "island")),
    ],
)
def test_a_graph_covers_the_features_and_actions_with_one_shape_on_every_map(env_id, maps):
    shapes = []
    for game in (make_game(env_id, rules={"map": name}) for name in maps):
        graph, inputs = game.graph(), game.features(positions(game, 0)).shape[1]
        assert {*graph.whole, *graph.places.ravel()} - {-1} == set(range(inputs))
        for (_, place), (_, name) in zip(graph.picks, game.numbering(), strict=True):
            assert name is None or game.names[place] == name
        shapes.append([weight.shape for weight in network_for(game).parameters()])
    assert shapes[0] == shapes[1]


def test_bfloat16_gives_nearly_the_outputs_and_gradients_of_float32():
    game, results = make_game("orders", rules={"map": "island"}), []
    network, observations = network_for(game), torch.tensor(game.features(positions(game, 20)))
    for dtype in (torch.float32, torch.bfloat16):
        network.compute = Compute(dtype)
        outputs, values = network(observations)
        gradients = torch.autograd.grad(outputs.square().mean() + values.mean(), list(network.parameters()))
        results.append([outputs, *gradients])
    errors = [(rounded - exact).norm() / exact.norm() for exact, rounded in zip(*results, strict=True)]
    assert 0 < min(errors) <= max(errors) < 0.1


def test_each_row_of_a_mix_is_read_on_its_own_map_even_after_that_has_gone():
    trainer = trainer_for(graph_config([entry | {"max_turns": 1} for entry in MIX]))
    mixed, observations = scramble(trainer.algorithm.network), torch.tensor(trainer.env.observations)
    games = [(env.game, rows) for env, rows in trainer.env.by_game()]
    while trainer.env.by_game()[0][0].game is games[0][0]:
        trainer.steps = 0
        next_rollout(trainer)
    scores, values = (part.flip(0) for part in mixed(observations.flip(0)))
    for game, rows in games:
        alone = GraphNetwork(inputs := game.features(positions(game, 0)).shape[1], game, SHAPE, 3, None)
        alone.load_state_dict(mixed.state_dict())
        torch.testing.assert_close((scores[rows, : game.n_actions], values[rows]), alone(observations[rows, :inputs]))


def test_maps_come_and_go_but_never_the_held_out_one_whose_player_has_the_trained_weights():
    trainer, met = trainer_for(graph_config([{"map": "generated-7-0..2", "max_turns": 1}])), set()
    for _ in range(30):
        trainer.steps = 0
        trainer.advance()
        met.add(trainer.env.by_game()[0][0].game.variant)
    assert met == {"generated-7-1", "generated-7-2"}
    torch.testing.assert_close(trainer.agent().network.state_dict(), trainer.algorithm.network.state_dict())


class Planner(Algorithm):
    def act(self, positions):
        for own in positions.by_game():
            assert torch.equal(own.encode(own.game.view(own.states, own.game.seat(own.states))), own.observations)
        return super().act(positions)

    def update(self, rollout):
        self.descend(self.network(rollout.observations)[1].square().mean())


@pytest.mark.parametrize(
    ("algo", "changes"),
    [
        ("dqn", {"precision": "bfloat16"}),
        ("a2c", {}),
        ("planner", {}),
        ("ppo", {"env": {"opponent": ["self", "past"], "past_selves": 2, "past_steps": 32}}),
    ],
)
def test_a_mix_trains_and_resumes_exactly_with_any_algorithm_and_with_past_selves(algo, changes, own_registry):
    run_file(ROOT / "examples/a2c.py")
    register("algo", "planner", Planner)
    mix = [entry | {"max_turns": 1} for entry in MIX]
    config = graph_config(mix, total_steps=192, evaluation={"steps": 192, "games": 2}, **changes) | {"algo": algo}
    del config["ppo"]
    config |= {"dqn": {"batch_size": 8}} if algo == "dqn" else {}
    assert weights(train_in_two_parts(config, 128)) == weights(train(config))
    assert weights("parts") != weights(train(config | {"total_steps": 128}))


def test_a_mix_resumes_exactly_and_its_agent_plays_other_maps_and_the_earlier_version():
    config = graph_config(total_steps=640, checkpoint_steps=320, evaluation={"steps": 640, "games": 2})
    whole = train(config, out="whole")
    trained = weights(whole)
    max(Path("whole/checkpoints").iterdir()).unlink()
    assert weights(resume(whole)) == trained and curve(whole, "eval/share/heuristic")
    for env_id, players in (("Conquest-v1", 6), ("Conquest-v0", 2)):
        agent = load_agent(whole, env_id, rules={"map": "world"}, players=players)
        view = positions(agent.game)
        assert agent.game.mask(view)[np.arange(12), agent.predict(view)[0]].all()


def test_features_of_ones_own_go_to_the_whole():
    def features(view, game):
        return np.hstack([game.features(view), view["turns_left"]])

    sizes = [
        load_agent(train(graph_config([]), out=str(len(own)), **own), **own).network.global_embedding.in_features
        for own in ({}, {"features": features})
    ]
    assert sizes[1] == sizes[0] + 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (quick_config(network={"kind": "graph"}), "General-v0 has none"),
        (graph_config(network={}), "needs network.kind: graph"),
        (graph_config([], env={"observation": "flat"}), "does not work with env.observation: flat"),
        (graph_config([{"players": 3}]), "must leave it out"),
        (graph_config([{"map": ISLES_FILE}], env={"rules": {"map": "isles"}}), "leave it out"),
        (graph_config([{"map": "generated-2..9-1"}]), "4 to"),
        (graph_config([{"map": "generated-6..20-1", "players": 6}]), "need 12 territories"),
        (graph_config([{"map": "isles", "player": 3}]), "unknown key 'player'"),
        (graph_config([{"map": "isles", "players": "many"}]), "players must be"),
    ],
)
def test_what_cannot_work_is_refused(config, cause):
    with pytest.raises(UserError, match=cause):
        train(config)


@pytest.mark.parametrize("victim", ["selfplay", "guided", "heuristic"])
def test_an_exploiter_starts_from_its_victim_if_that_has_weights(victim):
    changes = {
        "env.id": "Orders-v0",
        "env.rules.rounds": 1,
        "env.rules.commanders": 1,
        "env.opponent": victim,
        "env.num_envs": 2,
        "total_steps": 32,
    }
    run = train("exploiter", overrides=changes | {"evaluation.games": 2}, out="run")
    assert (Path(run, "init_from").is_dir(), "width: 192" in Path(run, "config.yaml").read_text()) == (
        victim != "heuristic",
    ) * 2


def test_a_run_that_reads_more_starts_as_the_same_function_and_its_heirs_read_as_much():
    first = train(graph_config(), out="first")
    longer = {"init_from": str(first), "total_steps": 32, "ppo": {"rollout_steps": 4, "forecast_start": 0.1}}
    still = {"learning_rate": 1e-12, "muon_learning_rate": 1e-12}
    second = train(graph_config(env={"observation": "threats"}, optimizer=still, **longer), out="second")
    third = train(graph_config(**longer | {"init_from": str(second)}), out="third")
    before, after, heir = (load_agent(run, "Conquest-v1", rules={"map": "isles"}) for run in (first, second, third))
    view = positions(before.game)
    assert (before.encoder.form, after.encoder.form, heir.encoder.form) == ("features", "threats", "threats")
    assert after.network.place_embedding.in_features == before.network.place_embedding.in_features + 14
    np.testing.assert_allclose(after.preferences(view), before.preferences(view), atol=1e-5)


def test_an_exploiter_is_sent_to_the_game_that_its_victim_trained_on():
    with pytest.raises(UserError, match="trained on Conquest-v1"):
        train("exploiter", overrides={"env.id": "Conquest-v0", "env.opponent": "selfplay"})
