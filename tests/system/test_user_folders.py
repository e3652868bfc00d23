import os
from pathlib import Path

import platformdirs
import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from agents.system.cache import cache_folder


@pytest.mark.parametrize(
    ("system", "variables", "games", "cache"),
    [
        (Windows, {}, "Local/general-rl", "Local/general-rl/Cache"),
        (Windows, {"XDG_CACHE_HOME": "Local"}, "Local/general-rl", "Local/general-rl/Cache"),
        (MacOS, {}, "Library/Application Support/general-rl", "Library/Caches/general-rl"),
        (Unix, {}, ".local/share/general-rl", ".cache/general-rl"),
        (Unix, {"XDG_CACHE_HOME": "all", "XDG_DATA_HOME": "all"}, "all/general-rl", "all/general-rl/Cache"),
    ],
)
def test_the_cache_never_holds_the_saved_games(system, variables, games, cache, monkeypatch):
    """Each system's own logic for its folders, on this one's paths."""
    home = Path.cwd()
    monkeypatch.setattr(platformdirs, "PlatformDirs", system)
    monkeypatch.setattr(platformdirs.windows, "get_win_folder", lambda name: str(home / "Local"))
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name)
    for name, value in (variables | {"HOME": "."}).items():
        monkeypatch.setenv(name, str(home / value))
    assert (platformdirs.user_data_path("general-rl", appauthor=False), cache_folder()) == (home / games, home / cache)


def test_saving_games_in_the_cache_gets_a_warning(command, monkeypatch):
    with Path(os.devnull).open() as nothing:
        monkeypatch.setattr("sys.stdin", nothing)
        status, _, error = command("play", "--terminal", "--players", 1, "--data", cache_folder() / "games")
    assert (status, "deleting the cache would delete the saved games" in error) == (0, True)
