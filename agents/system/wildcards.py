"""Wildcards in arguments, which Windows' shells leave to the program."""

import glob
import os
import re

from general_env.errors import UserError

_PARTS = re.compile(r"(sb3:|)(.*?)((?<=\.py):\w+|)", re.IGNORECASE | re.DOTALL)  # An agent's name, around its path.


def expanded(typed: str) -> list[str]:
    """The names that a pattern stands for, in order. Any other name stands for itself."""
    parts = _PARTS.fullmatch(typed)
    assert parts
    prefix, path, suffix = parts[1], os.path.expanduser(parts[2]), parts[3]
    if not {"*", "?"} & set(path) or os.path.exists(path) or path.endswith("@*"):  # That means a run's checkpoints.
        return [typed]
    # Brackets are more often part of a folder's name than a choice of letters.
    if matches := glob.glob(path.replace("[", "[[]")) or glob.glob(path):  # noqa: PTH207
        return [prefix + match + suffix for match in sorted(matches)]
    raise UserError(f"no file matches {typed}")
