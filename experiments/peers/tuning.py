"""The peers' trials: short runs on a seed that no race uses. A race takes each peer's best."""

import importlib
from pathlib import Path
from typing import Any

import torch
from ruamel.yaml import YAML

from agents.config.schema import Config
from agents.scoring.measuring import measure
from agents.system.console import say
from agents.training.plan import plan_new_run
from experiments.peers.peer import Peer, Tuning

RECIPE = Path(__file__).parents[1] / "wide.yaml"  # It gives the peers their network and their batches.
_TRIALS = Path(__file__).with_name("trials.yaml")
_CLASSES = {"MaskablePPO": ("maskable", "Maskable"), "PufferLib": ("puffer", "Puffer")}
_SEED, _STEPS, _GAMES = 100, 2_500_000, 2000


def best_tuned(name: str, config: Config) -> Peer:
    trials = YAML(typ="safe").load(_TRIALS)[name]
    return _peer(name, config, max(trials, key=lambda trial: trial.get("score", 0)))


def tune(only_new: bool) -> None:
    """Run the trials, and write each one's percentage of the optimum into trials.yaml."""
    torch.set_num_threads(1)
    config, yaml = plan_new_run(RECIPE, {"seed": _SEED}).config, YAML()
    yaml.width = 200
    for name, trials in YAML(typ="safe").load(_TRIALS).items():
        for index, trial in enumerate(trials):
            if only_new and "score" in trial:
                continue
            peer, steps = _peer(name, config, trial), 0
            while steps < _STEPS:
                steps = peer.advance(1 - steps / _STEPS)
            result = measure(config.env.game(), peer.agent, games=_GAMES, seed=_SEED, sweep=False)
            document = yaml.load(_TRIALS)
            document[name][index]["score"] = round(float(result.percent_of_optimum or 0), 2)
            yaml.dump(document, _TRIALS)
            say(f"{name}: {dict(document[name][index])}")


def _peer(name: str, config: Config, trial: dict[str, Any]) -> Peer:
    module, class_name = _CLASSES[name]  # Imported only now, since PufferLib may not be installed.
    own = {key: value for key, value in trial.items() if key != "score"}
    shared = {key: own.pop(key) for key in list(own) if key in Tuning.__annotations__}
    return getattr(importlib.import_module(f"experiments.peers.{module}"), class_name)(
        config, Tuning(**shared, own=own)
    )
