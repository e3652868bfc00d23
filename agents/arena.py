"""Play agents against each other in every pair, or at every larger table, with each deal played from every seat."""

import os
from collections.abc import Sequence

from loky import cpu_count

from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import AgentLike, game_for, is_name, with_checkpoints, without_broken_runs
from agents.scoring.measuring import number_of_games
from agents.scoring.result_tables import show_standings, tell_reward
from agents.scoring.standings import Standings
from agents.scoring.tournament import round_robin
from agents.system.cli import Parser, output_to_stderr, print_json, run
from agents.system.console import notice, say
from agents.system.errors import RunError
from agents.system.threads import scoring_on
from general_env.agent import Agent
from general_env.errors import UserError, whole_number
from general_env.game import Game
from general_env.registry import RulesArgument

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
    return round_robin(game, names, games, whole_number("seed", seed, 0), objects)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("arena", __doc__)
    parser.add_argument(
        "agents", metavar="AGENT", nargs="+", help="names, files, run folders, or RUN@* for its checkpoints"
    )
    parser.add_game(players="2 at a table")
    parser.add_sampling("games for each table")
    parser.add_json()
    args = parser.read(argv)
    names, seed = with_checkpoints(args.agents), whole_number("--seed", args.seed, 0)
    game = _game(names, [], args.env, args.rules, args.players)
    games = number_of_games(game, args.games)
    (notice if args.json else say)(f"{game}, {games:,} games for each {'pair' if game.players == 2 else 'table'}.")
    tell_reward(game)
    with output_to_stderr(), scoring_on(cpu_count()):
        standings = round_robin(game, names, args.games, seed)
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
    runs = [name for name in without_broken_runs(names) if kind_of(name) is Kind.RUN_FOLDER]
    any_is_code = any(kind_of(name).runs_code for name in names)
    return game_for(
        [*objects, *([] if any_is_code else runs)], env_id, rules, players
    )  # No one student's run sets the rules.


if __name__ == "__main__":
    run(main)
