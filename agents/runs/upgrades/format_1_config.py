"""The config.yaml of format 1, which is all that such a run has of its settings."""

import copy
import re
from pathlib import Path
from typing import Any

from agents.config.reading import read_config
from agents.config.resolving import resolve
from general_env.errors import UserError
from general_env.settings.document import Document, document_in
from general_env.settings.parsing import Line
from general_env.settings.text import read_text

_MAP = re.compile(r"^    map:\n(?:      .*\n)+", re.MULTILINE)
_LAST_KEYS = {"ppo": "normalize_advantage", "dqn": "epsilon_end"}


def read_stored_config(path: Path, rules: dict[str, Any]) -> Document:
    """A run's config.yaml, with the map of its summary's `rules` if it does not read with its own.

    The first release wrote a map's names, such as `? x`, without quotes.
    """
    if not isinstance(rules.get("map"), dict):
        return read_config(path)
    try:
        document = read_config(path)
        resolve(copy.deepcopy(document))
    except UserError:
        text, found = _MAP.subn(lambda block: "\n" * block[0].count("\n"), read_text(path))
        if not found:
            raise
        document = document_in(text, path)
        document.put(("env", "rules", "map"), copy.deepcopy(rules["map"]), {(): Line(path)})
    return document


def require_whole(document: Document, path: Path) -> None:
    """Refuse a file that does not end as the release wrote it, since a cut one is still valid YAML."""
    algo = str(document.get(("algo",))).lower()
    if document.get((algo, _LAST_KEYS.get(algo, ""))) is None or not path.read_bytes().rstrip(b"\0").endswith(b"\n"):
        raise document.error((), "it is cut short, or its last line has no end. Put back a whole copy")
