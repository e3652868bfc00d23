"""Wildcards in arguments, which Windows' shells leave to the program."""

import glob
import os
import re
import shlex
import subprocess

from general_env.errors import UserError

# An agent's name, around its path. That of a program is the last word of its command.
_PARTS = re.compile(r"(sb3:|program:.*?(?=\S*$)|)(.*?)((?<=\.py):\w+|)", re.IGNORECASE | re.DOTALL)


def expanded(typed: str) -> list[str]:
    """The names that a pattern stands for, in order. Any other name stands for itself."""
    parts = _PARTS.fullmatch(typed)
    assert parts
    prefix, path, suffix = parts[1], os.path.expanduser(parts[2]), parts[3]
    if not {"*", "?"} & set(path) or os.path.exists(path) or path.endswith("@*"):  # That means a run's checkpoints.
        return [typed]
    # Brackets are more often part of a folder's name than a choice of letters.
    if matches := glob.glob(path.replace("[", "[[]")) or glob.glob(path):  # noqa: PTH207
        quote = _as_a_word if prefix.startswith("program:") else str
        return [prefix + quote(match) + suffix for match in sorted(matches)]
    raise UserError(f"no file matches {typed}")


def _as_a_word(path: str) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
