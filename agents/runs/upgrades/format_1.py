"""From format 1 to format 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.config.schema import Config
from general_env.states import as_fields

Checkpoint = dict[str, Any]


def to_format_2(old: Checkpoint, config: Config, parameters: Sequence[str]) -> Checkpoint:
    """Format 1 held the games as bytes, and the optimiser's state by each parameter's place."""
    names = parameters if "policy" in config.custom else _parameters_of_format_1(config)
    matches = old["env"]["matches"]
    state = as_fields(matches["state"].view(_STATES_OF_FORMAT_1[config.env.id]))
    if config.env.id == "Conquest-v0":  # Each seat had a row of armies.
        state |= {"owner": state["armies"].argmax(axis=1), "armies": state["armies"].max(axis=1)}
    algorithm = old["algorithm"]
    if replay := algorithm.get("replay"):  # A sign told both whether the turn had passed and whether the game was over.
        signs = replay["signs"]
        handover = {"dones": signs == 0, "passed": signs < 0, "rival_rewards": np.zeros((*signs.shape, 0))}
        algorithm = algorithm | {"replay": replay | handover}
    return old | {
        "format": 2,
        "algorithm": algorithm,
        "optimizer": {names[int(place)]: values for place, values in old["optimizer"].items()},
        "env": old["env"] | {"matches": matches | {"state": state}},
    }


def _parameters_of_format_1(config: Config) -> list[str]:
    """Adam's came first, then Muon's."""
    network = config.network
    linear, norms = range(0, 3 * network.depth, 3), range(1, 3 * network.depth * network.layer_norm, 3)
    layers = [*(f"trunk.{place}" for place in sorted([*linear, *norms])), "actions", "value"]
    names = [f"{layer}.{kind}" for layer in layers for kind in ("weight", "bias")]
    matrices = [f"trunk.{place}.weight" for place in linear if config.optimizer.muon]
    prefix = "network." if config.algo == "ppo" else "q_net."
    return [prefix + name for name in sorted(names, key=matrices.__contains__)]


def _whole_numbers(single: str, pairs: str, **others: int | tuple[int, int]) -> np.dtype:
    shapes = dict.fromkeys(single.split(), ()) | dict.fromkeys(pairs.split(), 2) | others
    return np.dtype([(name, "<i4", shape) for name, shape in shapes.items()])


_DICE_OF_FORMAT_1 = np.dtype(
    [
        *(("cards", "<i2", (8, 10)), ("dice", "i1", 5), ("locked", "i1", 5)),
        *(("roll", "i1"), ("seat", "i1"), ("over", "?"), ("players", "i1")),
    ]
)
_STATES_OF_FORMAT_1 = {
    "General-v0": _DICE_OF_FORMAT_1,
    "Wuerfelpoker-v0": _DICE_OF_FORMAT_1,
    "Conquest-v0": _whole_numbers(
        "mover phase winner turns_left sets_traded source target moved conquered fortifications_left",
        "seat reserve hand_sizes",
        hand=(2, 3),
        discards=3,
        armies=(2, 100),
    ),
    "Orders-v0": _whole_numbers(
        "mover phase winner rounds_left initiative active blitzed spot target incoming to_place recalls dice hits",
        "seat hand_sizes commanders standby signals passed",
        hand=(2, 7),
        discards=7,
        reserve=(2, 2),
        support_used=(2, 3),
        bonuses=(2, 7),
        pieces=(2, 40),
        supply=(2, 40),
        area_bonus=32,
        spots=(2, 96),
    ),
}
