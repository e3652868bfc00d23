"""The name of the folder that holds one setting of a study."""

import hashlib
from collections.abc import Mapping

from agents.runs.folder import as_folder_name

_USUAL_LENGTH = 100
_MOST_BYTES = 150


def setting_name(variant: str, point: Mapping[str, object]) -> str:
    """The variant and the point of the grid. A long name loses its keys' sections and, if need be, ends in a digest."""
    whole = _spelt_out(variant, point)
    if len(whole) <= _USUAL_LENGTH and len(whole.encode()) <= _MOST_BYTES:
        return whole
    short_keys = {key.rpartition(".")[2]: value for key, value in point.items()}
    name = _spelt_out(variant, short_keys) if len(short_keys) == len(point) else whole
    if len(name.encode()) <= _MOST_BYTES:
        return name
    beginning = name.encode()[: _MOST_BYTES - 9].decode(errors="ignore")
    return f"{beginning}-{hashlib.sha256(whole.encode()).hexdigest()[:8]}"


def earlier_setting_name(variant: str, point: Mapping[str, object]) -> str:
    """As the folders of formats 1 and 2 are named, which keep only the end of a long name."""
    return _spelt_out(variant, point)[-_USUAL_LENGTH:].lstrip("-.")


def _spelt_out(variant: str, point: Mapping[str, object]) -> str:
    return as_folder_name(",".join(filter(None, [variant, *(f"{key}={value}" for key, value in point.items())])))
