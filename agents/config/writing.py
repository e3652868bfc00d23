"""Writing settings as YAML that reads back as it was."""

import functools
import io
import json
import re
import sys
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

_PLAIN_WORDS = re.compile(r"(\./)?\w[\w .-]*")


def as_yaml(data: Mapping[str, Any]) -> str:
    return _json_as_yaml(json.dumps(data))


@functools.lru_cache(maxsize=16)  # The library is slow, and a run's settings are written out whenever they are checked.
def _json_as_yaml(settings: str) -> str:
    data, yaml, text = json.loads(settings), YAML(), io.StringIO()
    yaml.width = sys.maxsize  # A name that is folded over two lines may not read back.
    yaml.dump(_styled(data, yaml), text)
    return text.getvalue()


def _styled(value: Any, yaml: YAML) -> Any:
    """Lists on one line, and quotes around all but plain words: the library leaves `? x` and `// a` bare."""
    if isinstance(value, Mapping):
        return {_styled(key, yaml): _styled(item, yaml) for key, item in value.items()}
    if isinstance(value, list):
        value = yaml.seq(_styled(item, yaml) for item in value)
        value.fa.set_flow_style()
    elif isinstance(value, str) and not _PLAIN_WORDS.fullmatch(value):
        return DoubleQuotedScalarString(value)
    return value
