"""Start TensorBoard for this machine alone, opening on the runs' strength beside the baselines."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from tensorboard import program

from agents.system.cli import Parser, number, run
from agents.system.console import say
from agents.training.first_screen import HOST, PORT
from agents.training.opening_page import opening_page
from general_env.errors import UserError
from general_env.settings.text import user_path


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("watch", __doc__)
    parser.add_argument("folder", metavar="DIR", nargs="?", default="runs", help="a run, or many (default: runs)")
    parser.add_argument("--port", metavar="N", type=number, help=f"default: {PORT} or the next free one; 0 takes any")
    args = parser.read(argv)
    if not (folder := user_path(args.folder)).is_dir():
        raise UserError(f"there is no folder {folder}")
    if not 0 <= (args.port or 0) < 2**16:
        parser.error("--port must be from 0 to 65535")
    say(f"Open {launch(folder, args.port)} to see the curves. Ctrl-C ends this.")
    while True:
        time.sleep(60)  # On Windows, Ctrl-C ends a sleep but not a wait.


def launch(folder: Path, port: int | None) -> str:
    """Serve TensorBoard from a thread, and return its address, which leads to our view of the runs."""

    def serve(tensorboard: WSGIApplication, flags: Any) -> Any:
        def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            if environ["PATH_INFO"] != "/" or environ["QUERY_STRING"]:
                return tensorboard(environ, start_response)
            start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
            return [opening_page(folder).encode()]

        return program.create_port_scanning_werkzeug_server(application, flags)

    board = program.TensorBoard(server_class=serve)
    board.configure(logdir=str(folder.absolute()), host=HOST, port=port, load_fast="false")
    try:
        return board.launch()
    except program.TensorBoardServerException as error:
        raise UserError(error.msg) from None


if __name__ == "__main__":
    run(main)
