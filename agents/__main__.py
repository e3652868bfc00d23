"""The `general-rl` command, whose subcommands are this package's command modules."""

import importlib
import sys
from collections.abc import Sequence

from agents.system.cli import run
from agents.system.console import say
from general_env.errors import UserError, unknown

_COMMANDS = {
    "train": "train an agent",
    "evaluate": "score agents, exactly where that is possible",
    "solve": "solve a dice game",
    "arena": "play agents against each other",
    "play": "play against the agents yourself",
    "export": "write a trained agent as an ONNX model",
    "record": "write a film or a dataset of an agent's games",
    "sweep": "run a study of many runs",
    "watch": "watch runs in TensorBoard",
    "report": "draw and tabulate runs",
    "serve": "let an agent play under another program's referee",
    "examples": "copy the examples to a folder",
}


def main() -> None:
    run(_dispatch, sys.argv[1:])


def _dispatch(argv: Sequence[str] | None) -> None:
    if not argv or argv[0] in ("-h", "--help"):
        say("usage: general-rl COMMAND [--help]\n")
        say("\n".join(f"  {name:<10}{purpose}" for name, purpose in _COMMANDS.items()))
    elif argv[0] in _COMMANDS:
        importlib.import_module(f"agents.{argv[0]}").main(argv[1:])
    else:
        raise UserError(unknown("command", argv[0], _COMMANDS))


if __name__ == "__main__":
    main()
