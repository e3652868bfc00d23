"""Play against the agents, in the browser or the terminal. An unfinished game is picked up again."""

import argparse
import contextlib
import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agents.lookup.resolving import game_for, ships_for
from agents.system.cli import Parser, number, run
from agents.system.console import notice, say
from agents.system.errors import Interrupted
from agents.system.signals import stopping_on_signals
from agents.system.user_folders import cache_folder, data_folder, is_within
from agents.table import options, people, saved_games
from agents.table.database import Database
from agents.table.host import Host
from agents.table.roster import Roster
from agents.table.terminal import Terminal, chosen_texts
from general_env.errors import whole_number
from general_env.game import Game
from general_env.settings.text import user_path

_DEFAULT_OPPONENT = "selfplay"
_DEFAULT_PORT = 8765


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("play", __doc__)
    parser.add_argument(
        "--opponent",
        metavar="AGENT",
        help=f"beginner, club, expert or any agent (default: {_DEFAULT_OPPONENT}, or club)",
    )
    parser.add_game(players="2")
    parser.add_argument("--terminal", action="store_true", help="play here, and not in the browser")
    parser.add_argument(
        "--port", metavar="N", type=number, help=f"to listen on (default: {_DEFAULT_PORT}; 0 takes any)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--data", metavar="DIR", help="where games are saved (default: your data folder)")
    args = parser.read(argv)
    if args.terminal and args.port is not None:
        parser.error("--port contradicts --terminal, which starts no server")
    if args.opponent and args.players == 1:
        parser.error("an opponent needs a seat: set --players to 2 or more")
    port = whole_number("--port", _DEFAULT_PORT if args.port is None else args.port, 0, 65535)

    roster = Roster(Path("runs"))
    game, opponent = _table_asked_for(args, roster)
    folder = user_path(args.data) if args.data else data_folder()
    if is_within(folder, cache_folder()):
        notice(f"{folder} is in the cache folder, so deleting the cache would delete the saved games too.")
    with contextlib.ExitStack() as stack:
        background = stack.enter_context(ThreadPoolExecutor(1))  # Leaving waits for it, once the games are safe.
        stack.enter_context(_closing_on_signals(folder))
        if not args.terminal:
            from agents.table.server import ADDRESS, listen, make_server  # Only now: FastAPI is slow to import.

            listener = stack.enter_context(listen(port))
        host = Host(stack.enter_context(contextlib.closing(Database(folder))), roster)
        _name_what_is_damaged(host)
        anything = not (args.opponent or args.env or args.rules or args.players)
        game_id = _unfinished(host, None if anything else game, opponent) or _new_game(host, game, opponent)
        if args.terminal:
            if hasattr(sys.stdin, "reconfigure"):
                sys.stdin.reconfigure(errors="replace")
            Terminal(host, game_id).play()
            return
        address = f"http://{ADDRESS}:{listener.getsockname()[1]}/#/game/{game_id}"
        server = make_server(host, listener)
        say(f"The table is at {address}\nGames are saved in {host.database.path}. Ctrl-C closes the table.")
        background.submit(host.warm_up, game_id)
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run([listener])


@contextlib.contextmanager
def _closing_on_signals(folder: Path) -> Iterator[None]:
    """A signal ends the table as an exception does, so that the database is closed."""
    try:
        with stopping_on_signals(f"The games are saved in {folder}."):
            yield
    except Interrupted as stop:
        if stop.number == signal.SIGINT:  # The usual way to leave, which needs no remark.
            raise KeyboardInterrupt from None
        raise


def _name_what_is_damaged(host: Host) -> None:
    host.roster.look_for_runs()
    for folder, reason in host.roster.damaged_runs.items():
        notice(f"The run {folder.name} is left out: {reason}")
    with host.database.transaction() as db:
        for name in options.damaged(db):
            notice(f"The option '{name}' in {host.database.path} is damaged, so its default is used.")
        for game in saved_games.unfinished(db)[1]:
            _pass_over(host, game["reason"])


def _pass_over(host: Host, reason: object) -> None:
    notice(f"In {host.database.path}, {reason}. You can discard it under 'New game' in the browser.")


def _table_asked_for(args: argparse.Namespace, roster: Roster) -> tuple[Game, str]:
    """The game, and the opponent's key."""
    levels = saved_games.adapter_for(game_for([], args.env, None, None)).levels
    agents = [args.opponent] if args.opponent and args.opponent.lower() not in levels else []
    game = game_for(agents, args.env, args.rules, args.players)
    if args.players is None and 2 in game.player_counts:
        game = type(game)(game.rules, 2)
    name = args.opponent or (_DEFAULT_OPPONENT if ships_for(game, _DEFAULT_OPPONENT) else "club")
    return game, roster.add_typed(name, saved_games.adapter_for(game))


def _unfinished(host: Host, game: Game | None, opponent: str) -> int | None:
    with host.database.transaction() as db:
        for saved in saved_games.unfinished(db)[0]:
            if game is None or _is_table_of(saved, game, opponent):
                try:
                    return saved_games.load_whole(db, saved.id)[0].id
                except saved_games.Damaged as damage:
                    _pass_over(host, damage)
    return None


def _is_table_of(saved: saved_games.SavedGame, game: Game, opponent: str) -> bool:
    played, asked = ((each.id, each.players, each.rules.model_dump_json()) for each in (saved.adapter.game, game))
    agents = [seat["agent"] for seat in saved.seats if "agent" in seat]
    return played == asked and agents == [opponent] * (game.players - 1)


def _new_game(host: Host, game: Game, opponent: str) -> int:
    with host.database.transaction() as db:
        name = people.last_seated(db)
    person = {"person": name or chosen_texts(host)("new.default_name")}
    return host.new_game(game, [person, *[{"agent": opponent}] * (game.players - 1)])["id"]


if __name__ == "__main__":
    run(main)
