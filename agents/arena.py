"""Play every pair of agents against each other, with seats swapped."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import game_for, without_broken_runs
from agents.scoring.measuring import number_of_games
from agents.scoring.result_tables import interval
from agents.system.cli import Parser, output_to_stderr, print_json, run
from agents.system.console import notice, say, show_table
from agents.system.errors import RunError
from general_env.errors import whole_number

if TYPE_CHECKING:
    from agents.scoring.tournament import Standings

_PAIR_KEYS = ("a", "b", "games", "wins", "ties", "losses", "share", "ci95")
_PAIRS_LISTED = 28  # Those of eight entrants. With more, the cross table has to do.


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("arena", __doc__)
    parser.add_argument("agents", metavar="AGENT", nargs="+", help="names, run folders or files, such as students/*.py")
    parser.add_game(players="2, the only choice")
    parser.add_sampling("games for each pair")
    parser.add_json()
    args = parser.read(argv)
    names = args.agents
    if len(names) < 2:
        parser.error("an arena needs at least two agents")
    if args.players not in (None, 2):
        parser.error("the arena plays two-player games, so --players must be 2")
    seed = whole_number("--seed", args.seed, 0)
    runs = [name for name in without_broken_runs(names) if kind_of(name) is Kind.RUN_FOLDER]
    any_is_code = any(kind_of(name).runs_code for name in names)
    game = game_for([] if any_is_code else runs, args.env, args.rules, 2)  # No one student's run sets the rules.
    games = number_of_games(game, args.games)
    (notice if args.json else say)(f"{game}, {games:,} games for each pair.")

    from agents.scoring.tournament import ratings, round_robin  # Only now, to keep --help quick.

    with output_to_stderr():
        standings = round_robin(game, names, games, seed)
    rated = ratings(standings.pairs)
    if args.json:
        pairs = [{key: getattr(pair, key) for key in _PAIR_KEYS} for pair in standings.pairs]
        failed = [{"agent": name, "error": cause} for name, cause in standings.failed.items()]
        print_json({"pairs": pairs, "ratings": rated, "failed": failed})
    else:
        _show(standings, rated)
    if not standings.pairs:
        raise RunError("there are no results, since fewer than two entrants could play")


def _show(standings: "Standings", rated: dict[str, float]) -> None:
    shares = {(pair.b, pair.a): 1 - pair.share for pair in standings.pairs}
    shares |= {(pair.a, pair.b): pair.share for pair in standings.pairs}
    if rated:
        say("\nRatings, and each row's share of wins against each column:\n")
        rows = (
            [f"{rank}. {a}", f"{rated[a]:.0f}", *(f"{shares[a, b]:.1%}" if (a, b) in shares else "" for b in rated)]
            for rank, a in enumerate(rated, start=1)
        )
        show_table(["agent", "rating", *(f"{rank}." for rank in range(1, len(rated) + 1))], rows)
    if 0 < len(standings.pairs) <= _PAIRS_LISTED:
        say()
        rows = (
            [
                f"{p.a} v {p.b}",
                *(f"{n:,}" for n in (p.wins, p.ties, p.losses)),
                f"{p.share:.2%}",
                interval(p.ci95, "{:.2%}"),
            ]
            for p in standings.pairs
        )
        show_table(["pair", "wins", "ties", "losses", "share", "95% interval"], rows)
    for name in rated:
        if standings.forfeits.get(name):
            say(f"\n{name} lost {standings.forfeits[name]:,} games by an illegal move.")
    if standings.failed:
        say("\nFailed, and left out:")
        say("\n".join(f"  {name} {cause}" for name, cause in standings.failed.items()))


if __name__ == "__main__":
    run(main)
