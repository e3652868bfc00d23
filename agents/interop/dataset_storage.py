"""What writes a dataset's files. It runs in a process of its own, since HDF5 crashes when a write fails."""

import os
from pathlib import Path
from typing import Any

from gymnasium import Space
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

_storage: MinariStorage


def create(folder: Path, observations: Space, actions: Space, spec: EnvSpec, metadata: dict[str, Any]) -> None:
    global _storage
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # HDF5 reports one failure many times, and the parent says it once.
    _storage = MinariStorage.new(folder, observations, actions, spec)
    _storage.update_metadata(metadata)


def add(episodes: list[EpisodeBuffer]) -> None:
    _storage.update_episodes(episodes)
