"""The run folder's earlier formats, and the one chain of upgrades from each to the next.

An upgrade happens in memory, as a file is read. No stored file is rewritten, so a kill can lose nothing, and a resumed
folder may hold checkpoints of several formats. Nothing here may follow changes to the games or the networks.
"""

from collections.abc import Sequence
from typing import Any

from agents.config.schema import Config
from agents.runs.upgrades import format_1, format_2
from general_env.errors import UserError, quoted

FORMAT = 3


class NewerFormat(UserError):
    """A later release wrote the file, so it must not be taken for a damaged one."""


def require_known_format(stored: int, source: object) -> None:
    if stored > FORMAT:
        raise NewerFormat(
            f"{source} has the run folder format {quoted(stored)}, "
            f"and this release reads formats up to {FORMAT}. Upgrade general-rl to open it"
        )


def upgraded(checkpoint: dict[str, Any], config: Config, parameters: Sequence[str]) -> dict[str, Any]:
    """A checkpoint in today's format. `parameters` are the network's, by name, in its optimiser's order."""
    stored = checkpoint.get("format", 1)
    if stored < 2:
        checkpoint = format_1.to_format_2(checkpoint, config, parameters)
    if stored < 3:
        checkpoint = format_2.to_format_3(checkpoint, config)
    return checkpoint
