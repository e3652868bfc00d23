"""Finds what each release stored, and the code that its user brings to it.

The recorders and the tests share it. It uses the public interface alone, so it runs on any release.
"""

import importlib
import json
import re
import runpy
import shutil
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from gymnasium.wrappers.vector import TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from agents.registry import load_agent

RELEASES = {release: Path(__file__).parent / f"release-{release}" for release in ("1", "1.1")}
SCRIPT = "own_script.py"


def recorded(name, release="1"):
    return json.loads((RELEASES[release] / name).read_text(encoding="utf-8"))


def entries_of(name):
    """(release, key) for each entry of this file, in every release."""
    return [(release, key) for release in RELEASES for key in recorded(name, release)]


def copy_of(name, target, release="1"):
    return Path(shutil.copytree(RELEASES[release] / name, target))


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def register_parts(file):
    """Import a user's file or, if it is the script, run it as __main__ with no task."""
    if file.name == SCRIPT:
        with mock.patch.object(sys, "argv", [str(file)]):
            runpy.run_path(str(file.resolve()), run_name="__main__")
    else:
        with mock.patch.object(sys, "path", [*sys.path, str(file.resolve().parent)]):
            importlib.import_module(file.stem)


class Narrow(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[4, 4], **kwargs)


def counts(observation):
    faces = (observation["dice"][:, :, None] == np.arange(1, 7)).sum(axis=1)
    return np.hstack([faces, observation["roll"], observation["scorecard"] < 0])


def training_parts(run):
    own = {"policy": Narrow, "features": counts, "wrapper": lambda envs: TransformReward(envs, np.sqrt)}
    return own if run == "own-parts" else {}


def trained_agent(folder):
    return load_agent(folder, **{key: part for key, part in training_parts(folder.name).items() if key != "wrapper"})


def run_with_its_code(release, run):
    """Copy a run into the working directory, and register its user's parts. Gives the copy, and what was recorded."""
    facts = recorded("folders.json", release)[run]
    if facts.get("code"):
        register_parts(copy_of("code", "code", release) / facts["code"])
    return copy_of(f"folders/{run}", run, release), facts
