"""Play against the agents, in the browser or the terminal. An unfinished game is picked up again."""

import argparse
import contextlib
import functools
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import segno

from agents.lookup.resolving import game_for, ships_for
from agents.system.cli import Parser, number, run
from agents.system.console import notice, say
from agents.system.errors import Interrupted
from agents.system.signals import stopping_on_signals
from agents.system.user_folders import cache_folder, data_folder, is_within
from agents.table import options, people, rulebooks, saved_games
from agents.table.adapters import adapter_for
from agents.table.addresses import LOOPBACK, address_to_share, listen, url_of
from agents.table.database import Database
from agents.table.estimates import Estimator
from agents.table.host import Host
from agents.table.links import HOST, INVITED, Links, Visitor
from agents.table.roster import Roster
from agents.table.terminal import Terminal, chosen_texts
from general_env.errors import UserError, whole_number
from general_env.game import Game
from general_env.settings.text import user_path

_DEFAULT_OPPONENT = "selfplay"
_DEFAULT_PORT = 8765
_SECONDS_TO_LEAVE = 1.5


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("play", __doc__)
    parser.add_argument(
        "--opponent",
        metavar="AGENT",
        help=f"a level such as beginner, club or expert, or any agent (default: {_DEFAULT_OPPONENT}, or club)",
    )
    parser.add_game(players="2")
    parser.add_argument("--terminal", action="store_true", help="play here, and not in the browser")
    parser.add_argument(
        "--port", metavar="N", type=number, help=f"to listen on (default: {_DEFAULT_PORT}; 0 takes any)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--data", metavar="DIR", help="where games are saved (default: your data folder)")
    parser.add_argument(
        "--share",
        metavar="ADDRESS",
        nargs="?",
        const="",
        help="let invited people play from their own devices (default address: the local network's)",
    )
    parser.add_argument("--public-url", metavar="URL", help="of a reverse proxy in front of a shared table")
    args = parser.read(argv)
    shared = args.share is not None
    if args.terminal and shared:
        parser.error("--share contradicts --terminal, which starts no server")
    if args.public_url and not shared:
        parser.error("--public-url needs --share, or else anyone who reaches the proxy would be the host")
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
        deadline = threading.Timer(_SECONDS_TO_LEAVE, lambda: _leave_at_once(database))
        deadline.daemon = True
        stack.callback(deadline.cancel)
        background = stack.enter_context(ThreadPoolExecutor(1))  # Leaving waits for it, once the games are safe.
        stack.enter_context(_closing_on_signals(folder))
        if not args.terminal:
            listener = stack.enter_context(listen(port, address_to_share(args.share) if shared else LOOPBACK))
            url = url_of(listener, args.public_url)
        database = stack.enter_context(contextlib.closing(Database(folder)))
        host = Host(database, roster, estimator=stack.enter_context(contextlib.closing(Estimator(apart=shared))))
        _name_what_is_damaged(host)
        _name_the_rules(host, game, args)
        anything = not (args.opponent or args.env or args.rules or args.players)
        game_id, start_it = _first_game(host, game, opponent, anything)
        if args.terminal:
            if hasattr(sys.stdin, "reconfigure"):
                sys.stdin.reconfigure(errors="replace")
            Terminal(host, start_it()).play()
            return
        from agents.table.room import Room  # Only now: FastAPI is slow to import.
        from agents.table.server import make_server

        room = Room(host, url if shared else None, behind_proxy=bool(args.public_url))
        # A first start compiles the rules, and the page says so meanwhile.
        server = make_server(room, listener, background.submit(_reported, start_it), deadline.start)
        background.submit(host.warm_up, game_id)
        address = room.access.link(HOST) if room.access else f"{url}/#/game/{game_id}"
        if room.access:
            _invite(address, room.access.link(INVITED))
        else:
            say(f"The table is at {address}")
        say(f"Games are saved in {host.database.path}. Ctrl-C closes the table.")
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        stack.callback(room.live.wait_for_agents)
        server.run([listener])


def _leave_at_once(database: Database) -> None:
    """Python would wait for a thread that compiles or solves, which nothing can stop. Every move is stored already."""
    database.close()
    sys.stdout.flush()
    os._exit(128 + signal.SIGINT)


def _invite(hosts_link: str, invitation: str) -> None:
    say(f"Your own link, which nobody else should see: {hosts_link}\nThe invitation for your guests: {invitation}")
    if sys.stdout.isatty():
        segno.make_qr(invitation).terminal(compact=True)
    say("The page shows the invitation as a QR code too, under 'Guests'.")


def _reported(start: Callable[[], int]) -> None:
    try:
        start()
    except UserError as error:
        notice(f"The game could not be started: {error}")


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


def _name_the_rules(host: Host, game: Game, args: argparse.Namespace) -> None:
    """A card or a map from a file is named after that."""
    if (file := Path(args.map or args.rules or "")).suffix:
        with host.database.transaction(write=True) as db:
            rulebooks.register(db, adapter_for(game), file.stem)


def _pass_over(host: Host, reason: object) -> None:
    notice(f"In {host.database.path}, {reason}. You can discard it under 'New game' in the browser.")


def _table_asked_for(args: argparse.Namespace, roster: Roster) -> tuple[Game, str]:
    """The game, and the opponent's key."""
    levels = adapter_for(game_for([], args.env, None, None)).levels
    agents = [args.opponent] if args.opponent and args.opponent.lower() not in levels else []
    game = game_for(agents, args.env, args.rules, args.players)
    if args.players is None and 2 in game.player_counts:
        game = type(game)(game.rules, 2)
    name = args.opponent or (_DEFAULT_OPPONENT if ships_for(game, _DEFAULT_OPPONENT) else "club")
    return game, roster.add_typed(name, adapter_for(game))


def _first_game(host: Host, game: Game, opponent: str, anything: bool) -> tuple[int, Callable[[], int]]:
    """The id of the game to open, and a call that starts it if it is new."""
    own_seats = functools.partial(Links(host.database).own_seats, Visitor(HOST))
    with host.database.transaction() as db:
        wanted = rulebooks.id_of(adapter_for(game))
        for saved in saved_games.unfinished(db)[0]:
            people_only = len(own_seats(saved.seats)) == sum("agent" not in seat for seat in saved.seats)
            if people_only and (anything or (saved.rulebook.id == wanted and _is_table_of(saved, game, opponent))):
                try:
                    found = saved_games.load_whole(db, saved.id)[0].id
                except saved_games.Damaged as damage:
                    _pass_over(host, damage)
                else:
                    return found, functools.partial(int, found)
        name, game_id = people.last_seated(db, own_seats), saved_games.next_id(db)
    if game.players > 1:
        host.agent_seat(opponent, adapter_for(game))  # It says now if it cannot play.
    seats = [{"person": name or chosen_texts(host)("new.default_name")}, *[{"agent": opponent}] * (game.players - 1)]
    return game_id, lambda: host.new_game(game, seats).id


def _is_table_of(saved: saved_games.Listed, game: Game, opponent: str) -> bool:
    agents = [seat["agent"] for seat in saved.seats if "agent" in seat]
    return len(saved.seats) == game.players and agents == [opponent] * (game.players - 1)


if __name__ == "__main__":
    run(main)
