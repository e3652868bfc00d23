"""Copy the examples to a folder, where they can be run and changed."""

from collections.abc import Sequence
from pathlib import Path

from agents.system.cli import Parser, run
from agents.system.console import say
from agents.system.files import make_folder, write_atomically, writing_to
from general_env.settings.text import user_path

_PACKAGE = Path(__file__).parent
_EXAMPLES = _PACKAGE / "example_files" if (_PACKAGE / "example_files").is_dir() else _PACKAGE.parent / "examples"


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("examples", __doc__)
    parser.add_argument("folder", metavar="DIR", nargs="?", default="examples", help="where to (default: examples)")
    folder = make_folder(user_path(parser.read(argv).folder))
    files = sorted(path for path in _EXAMPLES.glob("[!.]*") if path.is_file())
    kept = [path.name for path in files if (folder / path.name).exists()]
    with writing_to(folder):
        for path in files:
            if path.name not in kept:
                write_atomically(folder / path.name, path.read_bytes())
    say(f"Copied {len(files) - len(kept)} examples to {folder}.")
    if kept:
        say(f"These were there already, and stay as they are: {', '.join(kept)}.")


if __name__ == "__main__":
    run(main)
