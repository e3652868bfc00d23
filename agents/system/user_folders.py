"""Where a user's saved games and cached tables are kept."""

import os
from pathlib import Path

import platformdirs

_NAME = "general-rl"


def data_folder() -> Path:
    return platformdirs.user_data_path(_NAME, appauthor=False)


def cache_folder() -> Path:
    """It is safe to delete, so it never holds the data folder. On Windows, both would have the same place."""
    # platformdirs does not read this variable on every system.
    folder = Path(os.environ.get("XDG_CACHE_HOME") or platformdirs.user_cache_dir()) / _NAME
    while is_within(data_folder(), folder):
        folder /= "Cache"
    return folder


def is_within(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
