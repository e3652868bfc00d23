"""What the places that hold users' own parts share: installed packages, and naming the user's own line."""

import functools
import linecache
import sysconfig
from importlib.metadata import entry_points
from pathlib import Path
from traceback import extract_tb

from general_env.errors import UserError

NOT_REGISTERED = "If it is your own, name the file that registers it with --code FILE, or import that file first."

_PACKAGES = Path(__file__).parent, Path(__file__).parent.with_name("agents")
_LIBRARIES = tuple(Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib"))


@functools.cache
def load_installed() -> None:
    """Import each installed package that offers parts. Importing registers them."""
    for entry in entry_points(group="general_rl.plugins"):
        try:
            entry.load()
        except Exception as error:
            raise blamed(f"the installed plugin '{entry.name}' failed to load", error) from error


def is_users(filename: str) -> bool:
    return not filename.startswith("<frozen") and not {*_PACKAGES, *_LIBRARIES} & {*Path(filename).parents}


def quoted_line(filename: str, number: int) -> str:
    return f"\n  {Path(filename).name}, line {number}: {linecache.getline(filename, number).strip()}"


def line_of(code: object) -> str:
    """Where a user's function begins, to end a message with."""
    body = getattr(getattr(code, "func", code), "__code__", None)
    return quoted_line(body.co_filename, body.co_firstlineno) if body else ""


def blamed(what: str, error: BaseException) -> UserError:
    """What a user's code raised, with the last line of theirs that it came through."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return UserError(f"{what}: SyntaxError: {error.msg}{quoted_line(error.filename, error.lineno)}")
    own = [frame for frame in extract_tb(error.__traceback__) if is_users(frame.filename)]
    place = quoted_line(own[-1].filename, own[-1].lineno or 0) if own else ""
    cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return UserError(f"{what}: {cause}{'' if place in cause else place}")


def came_through_users_code(error: BaseException) -> bool:
    return any(is_users(frame.filename) for frame in extract_tb(error.__traceback__))
