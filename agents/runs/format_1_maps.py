"""The first release wrote names such as `? x` into config.yaml without quotes. Its summary.json has the same map."""

import copy
import re
from pathlib import Path
from typing import Any

from agents.runs.layers import complete_config
from general_env.errors import UserError
from general_env.settings.document import Document, document_in, read_document
from general_env.settings.parsing import Line
from general_env.settings.text import read_text

_MAP = re.compile(r"^    map:\n(?:      .*\n)+", re.MULTILINE)


def read_stored_config(path: Path, rules: dict[str, Any]) -> Document:
    """A run's config.yaml, with the map of its summary's `rules` if it does not read with its own."""
    if not isinstance(rules.get("map"), dict):
        return read_document(path)
    try:
        complete_config(copy.deepcopy(document := read_document(path)))
    except UserError:
        text, found = _MAP.subn(lambda block: "\n" * block[0].count("\n"), read_text(path))
        if not found:
            raise
        document = document_in(text, path)
        document.put(("env", "rules", "map"), copy.deepcopy(rules["map"]), {(): Line(path)})
    return document
