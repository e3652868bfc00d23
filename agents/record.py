"""Record an agent's play: a film of one game, or many games, people's too, as a Minari dataset."""

import argparse
import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from agents.games.catalogue import KITS
from agents.interop.episodes import Episode, play_episodes
from agents.interop.extras import require_extra
from agents.interop.film import as_gif, is_film
from agents.lookup.isolation import Terms, entered
from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import game_against, game_for
from agents.scoring.measuring import measure, number_of_games
from agents.scoring.result_tables import tell_reward
from agents.system.cli import Parser, number, run
from agents.system.console import notice, progress, say
from agents.system.files import make_folder, require_replaceable, write_atomically, writing_to
from agents.system.signals import stopping_on_signals
from agents.system.user_folders import data_folder
from agents.table.database import FILE_NAME, Database
from agents.table.recording import peoples_episodes
from general_env.agent import RandomAgent
from general_env.errors import UserError, unknown, whole_number
from general_env.game import Game
from general_env.observations import FORMS
from general_env.settings.text import user_path

_GAMES = 1000


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("record", __doc__)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help="a name such as optimal, a run folder, or FILE.py")
    parser.add_argument("--people", action="store_true", help="in place of an agent: people's games at the table")
    parser.add_argument("--data", metavar="DIR", help="where those are saved (default: your data folder)")
    parser.add_game()
    parser.add_argument("--opponent", metavar="AGENT", help="for the other seats (default: heuristic)")
    parser.add_argument("--games", metavar="N", type=number, help=f"in the dataset (default: {_GAMES:,})")
    parser.add_argument("--seed", metavar="S", type=number, default=0, help="of the games (default: 0)")
    parser.add_argument("--gif", metavar="FILE", help="write a film of the first game")
    parser.add_argument("--minari", metavar="ID", help="write a dataset, such as general/optimal-v0")
    parser.add_argument("--observation", metavar="FORM", help=f"in the dataset: {', '.join(FORMS)} (default: dict)")
    args = parser.read(argv)
    if not (args.gif or args.minari):
        parser.error("say what to write: --gif FILE, or --minari ID")
    if bool(args.agent) == args.people:
        parser.error("name an agent, or give --people")
    if args.people and (args.gif or args.opponent or args.games is not None):
        parser.error("--people writes all their games as a dataset, so it takes no --gif, --opponent or --games")
    if args.data and not args.people:
        parser.error("--data needs --people")
    if args.games not in (None, 1) and not args.minari:
        parser.error("a film shows one game, so --games needs --minari. Choose the game with --seed")
    if args.observation and not args.minari:
        parser.error("--observation needs --minari")
    if (form := args.observation or "dict") not in FORMS:
        parser.error(unknown("observation", form, FORMS))
    if args.gif:
        require_replaceable(user_path(args.gif), "film", is_film)
    if args.minari:
        require_extra("minari", "minari", "h5py")
        from agents.interop.dataset_writing import require_free

        require_free(args.minari)
    with stopping_on_signals("Nothing unfinished was kept."):
        if args.people:
            folder = user_path(args.data) if args.data else data_folder()
            _record_people(folder, game_for([], args.env, args.rules, args.players), args.minari, form)
        else:
            _record_agent(args, form)


def _record_agent(args: argparse.Namespace, form: str) -> None:
    game = game_against([args.agent], args.env, args.rules, args.players, args.opponent)
    games = number_of_games(game, args.games if args.games is not None else _GAMES if args.minari else 1)
    seed, name = whole_number("--seed", args.seed, 0), Path(args.agent).name
    rival = (args.opponent or KITS[game.id].rival) if game.players > 1 else None
    tell_reward(game)
    with contextlib.ExitStack() as stack:
        agent = stack.enter_context(entered(args.agent, game, Terms(seed, timed=False)))
        opponent = stack.enter_context(entered(rival, game, Terms(seed, timed=False))) if rival else None
        noted: list[tuple[float, int]] = []
        episodes = _noted(play_episodes(game, agent, opponent, games, seed), games, noted)
        if args.gif:
            _write_film(user_path(args.gif), game, first := next(episodes), name)
            episodes = itertools.chain([first], episodes)
        if args.minari:
            from agents.interop.dataset_writing import write_dataset

            named = rival if rival and kind_of(rival) is Kind.BUILT_IN else None
            scores = _reference_scores(game)
            path = write_dataset(
                args.minari, game, episodes, games, form, player=name, opponent=named, reference_scores=scores
            )
            say(f"Wrote {games:,} games of {game} to {path}")
            total, moves = map(sum, zip(*noted, strict=True))
            say(f"They have {moves:,} moves, and a mean return of {total / games:.4f}.")
            if rival and not named:
                notice(f"A dataset names no file, so the env that Minari recovers has a random opponent, not {rival}.")


def _record_people(folder: Path, game: Game, dataset_id: str, form: str) -> None:
    from agents.interop.dataset_writing import write_dataset

    if not (folder / FILE_NAME).is_file():
        raise UserError(f"there are no saved games in {folder}. Name the table's folder with --data")
    with contextlib.closing(Database(folder)) as database:
        episodes = list(peoples_episodes(database, game))
    if not episodes:
        raise UserError(f"nobody has finished a game of {game}. --players, --rules and --map must be as they were")
    path = write_dataset(
        dataset_id, game, episodes, len(episodes), form, player="people", reference_scores=_reference_scores(game)
    )
    say(f"Wrote {len(episodes):,} games of {game} to {path}")


def _reference_scores(game: Game) -> tuple[float, float] | None:
    """The mean returns of random and of perfect play, for a solved game of one player."""
    if game.players > 1 or not KITS[game.id].judge:
        return None
    result = measure(game, RandomAgent(game))
    return None if result.optimum is None else (result.mean, result.optimum)


def _noted(episodes: Iterator[Episode], games: int, noted: list[tuple[float, int]]) -> Iterator[Episode]:
    """The episodes, with a progress bar. Each one's return and length are added to `noted`."""
    with progress("Playing", games, lasting=False) as report:
        for episode in episodes:
            noted.append((episode.rewards.sum(), len(episode.actions)))
            report(len(noted), "")
            yield episode


def _write_film(path: Path, game: Game, episode: Episode, name: str) -> None:
    film = as_gif(game, episode, name)
    with writing_to(path):
        write_atomically(make_folder(path.parent) / path.name, film)
    say(f"Wrote {path}: {len(episode.actions)} moves of {game}.")


if __name__ == "__main__":
    run(main)
