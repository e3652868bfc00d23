"""From format 2, whose checkpoints followed the state of a Stable-Baselines3 model, to format 3."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from agents.config.schema import Config

Tree = dict[str, Any]
Value = TypeVar("Value")

_GRAPH_LAYERS = {
    "whole": "global_embedding",
    "places": "place_embedding",
    "news": "global_bias",
    "said": "messages",
    "summary": "global_update",
}
_A_GRAPH_LAYER = re.compile(rf"\b({'|'.join(_GRAPH_LAYERS)})(?=\.(weight|bias)$)")


def with_todays_names(weights: Mapping[str, Value]) -> dict[str, Value]:
    """Weights, or anything else by their names. The graph network's layers had other names, and no others change."""
    if not any(name.endswith("network.rounds.0.said.weight") for name in weights):
        return dict(weights)
    return {_A_GRAPH_LAYER.sub(lambda old: _GRAPH_LAYERS[old[1]], name): value for name, value in weights.items()}


def to_format_3(old: Tree, config: Config) -> Tree:
    fresh_generator = np.random.default_rng([config.seed, old["steps"]]).bit_generator.state
    policy = old["policy"]
    if config.algo == "dqn" and not config.has_own_policy:  # The target network is now the algorithm's own state.
        policy = {name: weight for name, weight in policy.items() if not name.startswith("q_net_target.")}
    return old | {
        "format": 3,
        "policy": with_todays_names(policy),
        "optimizer": with_todays_names(old["optimizer"]),
        "algorithm": _own_state(old, config),
        "figures": {},
        "env": _mix(old, config) if config.env.mix else _batch(old["env"], old["observation"]),
        "episodes": [(episode["r"], episode["l"]) for episode in old["episodes"]],
        "past": {place: with_todays_names(weights) for place, weights in old.get("past", {}).items()},
        "callbacks": {},
        "generators": old["generators"] | {"algorithm": fresh_generator},
    }


def _batch(env: Tree, observations: np.ndarray) -> Tree:
    return env | {"observations": observations, "wrappers": {}}


def _mix(old: Tree, config: Config) -> Tree:
    """An observation ended with the number of its entry of the mix, and now ends with that of its map."""
    env, entries = old["env"], {}
    ends = np.linspace(0, config.env.num_envs, len(config.env.mix) + 1).astype(int).tolist()
    for entry, (start, end) in enumerate(itertools.pairwise(ends)):
        observations = old["observation"][start:end].copy()
        observations[:, -1] = entry + len(config.env.mix) * env["maps_met"][entry]
        entries[str(entry)] = _batch(env["tables"][str(entry)], observations)
    return {"entries": entries, "maps_met": env["maps_met"], "games_ended": env["ended"]}


def _own_state(old: Tree, config: Config) -> Tree:
    """The algorithm's attributes, as learning/packing.py packs them."""
    algorithm = old["algorithm"]
    if "rule" in algorithm:
        return _of_a_rule(algorithm["rule"], config)
    if config.algo == "ppo":
        return _dict({})
    if config.algo == "dqn":
        return _dict({"target": _state(_target(old["policy"], config)), "replay": _state(_replay(algorithm, config))})
    loop = algorithm["counts"] | {"_n_updates": old["updates"], "action_space": algorithm["action_space"]}
    if "replay" in algorithm:
        loop |= {"pos": algorithm["position"], "full": algorithm["full"], **algorithm["replay"]}
    return _dict({"loop": {"state": _dict({name: {"plain": value} for name, value in loop.items()})}})


def _of_a_rule(saved: Tree, config: Config) -> Tree:
    """Lists and tensors are packed otherwise now, and a copy of the rule's network names its weights otherwise."""
    ((kind, value),) = saved.items()
    if kind == "tensor":
        return _tensor(value)
    if kind in ("plain", "scalar"):
        return saved
    if kind == "state":
        pairs = value["dict"].values()
        names = [pair["key"]["plain"] for pair in pairs]
        old, new = ("policy", "network.policy") if config.has_own_policy else (r"policy\.network", "network")
        if all(isinstance(name, str) for name in names):
            names = list(with_todays_names({re.sub(rf"(^|\.){old}\.", rf"\1{new}.", name): 0 for name in names}))
        return {
            "state": _dict({name: _of_a_rule(pair["item"], config) for name, pair in zip(names, pairs, strict=True)})
        }
    pairs = {place: {key: _of_a_rule(part, config) for key, part in pair.items()} for place, pair in value.items()}
    return {"dict": pairs} if kind == "dict" else {"container": kind, "items": {"dict": pairs}}


def _target(policy: Tree, config: Config) -> Tree:
    """The weights of DQN's target network, which is now a copy of the whole network."""
    weights = {name.partition(".")[2]: weight for name, weight in policy.items() if name.startswith("q_net_target.")}
    if not config.has_own_policy:
        return weights
    return {f"policy.{part}.{name}": weights[name] for part in ("q_net", "q_net_target") for name in weights}


def _replay(old: Tree, config: Config) -> dict[str, np.ndarray]:
    """It had the shape (steps, games, ...), and kept no masks of the positions that were acted in."""
    rows = {name: steps.reshape(math.prod(steps.shape[:2]), *steps.shape[2:]) for name, steps in old["replay"].items()}
    added = config.env.num_envs * (old["position"] + old["full"] * config.shape.kept_steps)
    return {
        "added": np.array(added),
        "observations": rows["observations"].astype(np.float32),
        "masks": np.ones_like(rows["next_masks"]),
        "actions": rows["actions"].ravel().astype(np.int64),
        "seat_rewards": np.column_stack([rows["rewards"], rows["rival_rewards"]]).astype(np.float32),
        "next_observations": rows["next_observations"].astype(np.float32),
        "next_masks": rows["next_masks"],
        "terminated": rows["dones"].astype(bool),
        "truncated": np.zeros(len(rows["dones"]), bool),
        "seats_advanced": rows["passed"].astype(np.int64),
        "players": np.full(len(rows["dones"]), config.env.players),
    }


def _state(arrays: Tree) -> Tree:
    return {"state": _dict({name: _tensor(array) for name, array in arrays.items()})}


def _tensor(array: np.ndarray) -> Tree:
    return {"tensor": array, "bfloat16": False, "device": None}


def _dict(items: Tree) -> Tree:
    return {"dict": {str(place): {"key": {"plain": key}, "item": items[key]} for place, key in enumerate(items)}}
