"""What the commands share: their arguments, their exit statuses, and a standard output kept clean."""

import argparse
import atexit
import contextlib
import functools
import gc
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits

from agents.system.console import notice
from agents.system.errors import Interrupted, RunError
from agents.system.user_code import run_file
from agents.system.wildcards import expanded
from general_env.errors import Notice, UserError, unknown
from general_env.plugins import load_installed
from general_env.registry import read_rules
from general_env.settings.document import Document
from general_env.settings.parsing import Line
from general_env.settings.values import read_whole

Main = Callable[[Sequence[str] | None], None]

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        # Without abbreviations, since a later flag could make one ambiguous.
        super().__init__(f"python -m agents.{command}", description=description, allow_abbrev=False)
        self.add_argument(
            "--code", metavar="FILE", action="append", default=[], help="run this file of yours first; repeatable"
        )

    def add_game(self, *, players: str = "the game's own") -> None:
        self.add_argument("--env", metavar="ID", help="the game (default: General-v0, or a run folder's own)")
        self.add_argument("--rules", metavar="FILE", help="a YAML file of house rules, or a bundled card's name")
        self.add_argument("--map", metavar="NAME", help="of Conquest or Orders: a bundled or generated one, or a file")
        self.add_argument("--players", metavar="N", type=number, help=f"how many play (default: {players})")

    def add_sampling(self, what: str, *, seed: str = "0") -> None:
        self.add_argument("--games", metavar="N", type=number, help=f"{what} (default: 10,000; on a map, 2,000)")
        self.add_argument("--seed", metavar="S", type=number, help=f"of the games (default: {seed})")

    def add_terms(self, *, retries: str) -> None:
        self.add_argument("--no-time-limit", action="store_true", help="wait for a slow agent among several")
        self.add_argument(
            "--retries", metavar="N", type=number, help=f"a program's further tries at a move (default: {retries})"
        )

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="print one JSON document")

    def read(self, argv: Sequence[str] | None) -> argparse.Namespace:
        words = list(sys.argv[1:] if argv is None else argv)
        flags = [word.partition("=")[0] for word in words if word.startswith("--") and word != "--"]
        if any(not word.strip() or (word.startswith("--") and word.endswith("=")) for word in words):
            self.error("an argument is empty. Is a shell variable unset?")
        for flag in flags:
            if flag not in self._option_string_actions:
                self.error(unknown("option", flag, (known for known in self._option_string_actions if known != "-h")))
            if flags.count(flag) > 1 and flag != "--code":
                self.error(f"{flag} is given twice")
        args = self.parse_intermixed_args(words)
        with output_to_stderr() if args.code else contextlib.nullcontext():
            load_installed()
            for file in args.code:
                run_file(file)
        self._expand_wildcards(args)
        if getattr(args, "map", None):  # It is one of the rules.
            args.rules = read_rules(args.rules) if args.rules else Document({})
            args.rules.put(("map",), args.map, {(): Line(None, text=f"--map {args.map}")})
        return args

    def _expand_wildcards(self, args: argparse.Namespace) -> None:
        for action in self._actions:
            typed = getattr(args, action.dest, None)
            if action.nargs == "+" and action.metavar in ("AGENT", "DIR"):
                setattr(args, action.dest, [name for word in typed or () for name in expanded(word)])
            elif action.metavar == "AGENT" and typed:
                name, *more = expanded(typed)
                if more:
                    self.error(f"{action.option_strings[0]} takes one agent, and {typed} matches {1 + len(more)}")
                setattr(args, action.dest, name)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}\nSee: {self.prog} --help")


def number(text: str) -> int:
    """A whole number, such as 1e6 or 5M."""
    try:
        return read_whole(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it {error}") from None


def run(main: Main, argv: Sequence[str] | None = None) -> NoReturn:
    # Our networks gain little from more threads, and crawl when another program has a core. Training sets its own.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    threadpool_limits(1, "blas")  # NumPy has read that variable already.
    collect_garbage_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    warnings.showwarning = functools.partial(_show_warning, warnings.showwarning)
    try:
        main(argv)
        sys.stdout.flush()
        status = 0
    except (UserError, RunError) as error:
        notice(f"error: {error}")
        status = 2 if isinstance(error, UserError) else 1
    except Interrupted as stop:
        notice(stop)
        status = 128 + stop.number
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        status = 141  # As a shell reports SIGPIPE, which Windows does not name.
    except OSError as error:
        notice(f"error: {error}")
        status = 1
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # The reader is gone. Python would try again on leaving, and change the status.
            _point_at_nothing(stream.fileno())
    sys.exit(status)


def collect_garbage_rarely() -> None:
    """Importing torch makes a million objects, through which Python's defaults would look again and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # And once more as it ends.


def _show_warning(usual: Callable[..., None], message: Warning | str, *details: Any) -> None:
    return notice(message) if isinstance(message, Notice) else usual(message, *details)


@contextlib.contextmanager
def output_to_stderr() -> Iterator[None]:
    """While users' agents run, all that they print goes to standard error, from C and subprocesses too."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False), flush=True)
    if sys.stdout is sys.__stdout__:
        _point_at_nothing(1)  # An agent's thread or exit handler may not add to it.


def _point_at_nothing(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
