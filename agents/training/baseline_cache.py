"""The baselines' results at our own games, in the user's cache folder. Whatever goes wrong there only costs time."""

import contextlib
import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from agents.scoring.measuring import Evaluation
from agents.system.files import write_atomically
from agents.system.user_folders import cache_folder
from general_env import fingerprints

_MOST_KEPT = 1000
_ROOT = Path(fingerprints.__file__).parents[1]
_CODE = (
    "general_env",
    "agents/games",
    "agents/players",
    "agents/scoring",
    "agents/lookahead",
)  # They decide the results.


def cached_result(key: object, measure: Callable[[], Evaluation]) -> Evaluation:
    """The result that `measure` gave for this key, under today's code."""
    sources = [fingerprints.sources_in(_ROOT / folder) for folder in _CODE]
    name = hashlib.sha256(repr((key, version("numpy"))).encode() + b"".join(text for own in sources for _, text in own))
    path, adapter = cache_folder() / "baselines" / name.hexdigest(), TypeAdapter(Evaluation)
    with contextlib.suppress(OSError, ValueError):
        checksum, _, data = path.read_bytes().partition(b"\n")
        if checksum == _checksum(path, data):
            return adapter.validate_json(data)
    result = measure()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(path.parent.iterdir(), key=lambda one: one.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
        data = adapter.dump_json(result)
        write_atomically(path, _checksum(path, data) + b"\n" + data)
    return result


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).hexdigest().encode()
