"""Play agents against each other in every pair, or at every larger table, with each deal played from every seat."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from loky import cpu_count

from agents.lookup.isolation import Terms, ready_for
from agents.lookup.resolving import AgentLike, choosers_among, game_for, is_name, with_checkpoints
from agents.programs.agent import RETRIES
from agents.scoring.kept_tables import tables_kept_in
from agents.scoring.measuring import described, number_of_games
from agents.scoring.pages import INDEX, failures_part, require_own_page, table_part, write_page
from agents.scoring.result_tables import ratings_caption, ratings_table, show_standings, tell_reward
from agents.scoring.standings import Standings
from agents.scoring.tournament import RoundRobin
from agents.system.cli import Parser, output_to_stderr, print_json, run
from agents.system.console import notice, say
from agents.system.errors import RunError
from agents.system.threads import scoring_on
from general_env.agent import Agent
from general_env.errors import UserError, whole_number
from general_env.game import Game
from general_env.registry import RulesArgument
from general_env.settings.text import user_path

__all__ = ["Standings", "arena"]

_PAIR_KEYS = (
    "a",
    "b",
    "games",
    "wins",
    "ties",
    "losses",
    "share",
    "ci95",
    "share_luck_free",
    "share_luck_free_ci95",
    "winnings",
    "winnings_ci95",
)


def arena(
    agents: Sequence[AgentLike],
    env_id: str | None = None,
    *,
    rules: RulesArgument = None,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
) -> Standings:
    """`agents` are anything that `load_agent` takes, and each table plays `games` games."""
    if isinstance(agents, str | os.PathLike):
        raise UserError("an arena needs a list of agents")
    names, objects = list[str](), dict[str, AgentLike]()
    for agent in agents:
        if is_name(agent):
            names += with_checkpoints([os.fspath(agent)])
            continue
        name = agent.name if isinstance(agent, Agent) else getattr(agent, "__name__", type(agent).__name__)
        is_taken = name in names or name in [os.fspath(other) for other in agents if is_name(other)]
        names.append(name := f"{name} ({len(names) + 1})" if is_taken else name)
        objects[name] = agent
    game = _game([name for name in names if name not in objects], list(objects.values()), env_id, rules, players)
    with scoring_on(cpu_count()):
        return RoundRobin(game, games, Terms(whole_number("seed", seed, 0))).play(names, objects)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("arena", __doc__)
    parser.add_argument(
        "agents",
        metavar="AGENT",
        nargs="+",
        help="as for evaluate, where RUN@* stands for a run's checkpoints",
    )
    parser.add_game(players="2 at a table")
    parser.add_sampling("games for each table")
    parser.add_terms(retries=str(RETRIES))
    parser.add_argument("--out", metavar="DIR", help="keep the results there, and go on from those that it has")
    parser.add_json()
    args = parser.read(argv)
    names, out = with_checkpoints(args.agents), args.out and user_path(args.out)
    retries = RETRIES if args.retries is None else whole_number("--retries", args.retries, 0)
    terms = Terms(whole_number("--seed", args.seed or 0, 0), not args.no_time_limit, retries)
    game = _game(names, [], args.env, args.rules, args.players)
    games = number_of_games(game, args.games)
    about = f"{game}, {games:,} games for each {'pair' if game.players == 2 else 'table'}."
    (notice if args.json else say)(about)
    tell_reward(game)
    with output_to_stderr(), scoring_on(cpu_count()), ready_for(names), contextlib.ExitStack() as stack:
        kept = None
        if out:
            require_own_page(out / INDEX)
            settings = described(game) | {"games": games, "seed": terms.seed, "retries": retries}
            kept = stack.enter_context(tables_kept_in(out, settings))
        standings = RoundRobin(game, args.games, terms, kept).play(names)
        if out:
            _write_page(out / INDEX, game, about, standings)
            notice(f"Wrote {out / INDEX}, which has the whole cross table.")
    if args.json:
        pairs = [{key: getattr(pair, key) for key in _PAIR_KEYS} for pair in standings.pairs]
        failed = [{"agent": name, "error": cause} for name, cause in standings.failed.items()]
        luck_free = {name: tally.mean for name, tally in standings.luck_free.items()} or None
        shares = {"shares": standings.shares, "shares_luck_free": luck_free, "fair_share": 1 / game.players}
        print_json(
            {"pairs": pairs, "ratings": standings.ratings, "failed": failed} | (shares if game.players > 2 else {})
        )
    else:
        show_standings(standings, game.players)
    if not standings.shares:
        raise RunError("there are no results, since fewer than two entrants could play")


def _game(
    names: Sequence[str], objects: Sequence[AgentLike], env_id: str | None, rules: RulesArgument, players: int | None
) -> Game:
    if len(names) + len(objects) < 2:
        raise UserError("an arena needs at least two agents")
    players = 2 if players is None else whole_number("an arena's number of players", players, 2)
    choosers = choosers_among(names, may_choose=env_id is None)
    return game_for([*objects, *choosers], env_id, rules, players)


def _write_page(path: Path, game: Game, about: str, standings: Standings) -> None:
    tables = (
        table_part(ratings_table(standings, is_crossed), heading=ratings_caption(standings, game.players, is_crossed))
        for is_crossed in (False, True)
    )
    write_page(path, game.heading, about, [*tables, failures_part(standings.failed)])


if __name__ == "__main__":
    run(main)
