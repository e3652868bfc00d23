"""Score agents: by sampled games, and exactly where an agent allows it."""

from collections.abc import Sequence

from loky import cpu_count

from agents.games.catalogue import KITS
from agents.lookup.isolation import cause_of, in_this_process
from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import AgentLike, game_against, with_checkpoints, without_broken_runs
from agents.scoring.entries import score, score_each
from agents.scoring.measuring import Evaluation
from agents.scoring.result_tables import show_details, show_results, tell_reward
from agents.system.cli import Parser, output_to_stderr, print_json, run
from agents.system.console import notice, notice_once, say
from agents.system.threads import scoring_on
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import RulesArgument

__all__ = ["Evaluation", "evaluate"]


def evaluate(
    agent: AgentLike,
    env_id: str | None = None,
    *,
    rules: RulesArgument = None,
    players: int | None = None,
    opponent: AgentLike | None = None,
    games: int | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score an agent, or anything that `load_agent` takes. Against others, it plays each deal from every seat."""
    game = game_against([agent], env_id, rules, players, opponent)
    rival = in_this_process(opponent or KITS[game.id].rival, game) if game.players > 1 else None
    return score(game, in_this_process(agent, game), rival, games, seed)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_argument("agents", metavar="AGENT", nargs="+", help="a name such as optimal, a run folder, or FILE.py")
    parser.add_game()
    parser.add_argument("--opponent", metavar="AGENT", help="for the other seats (default: heuristic)")
    parser.add_sampling("games for each agent")
    parser.add_argument("--no-time-limit", action="store_true", help="wait for a slow agent among several")
    parser.add_json()
    args = parser.read(argv)
    names = with_checkpoints(args.agents)
    with output_to_stderr(), scoring_on(cpu_count()):
        game = game_against(without_broken_runs(names), args.env, args.rules, args.players, args.opponent)
        opponent = args.opponent or KITS[game.id].rival
        runs = [name for name in without_broken_runs(names) if kind_of(name) is Kind.RUN_FOLDER]
        if runs and len(runs) < len(names) and not (args.rules and args.players):
            notice(f"All play {game}, since what the flags leave open is taken from {runs[0]}.")
        tell_reward(game)
        timed = len(names) > 1 and not args.no_time_limit
        outcomes = list(zip(names, score_each(names, game, opponent, args.games, args.seed, timed=timed), strict=True))
    for _, outcome in outcomes:
        if isinstance(outcome, Evaluation) and outcome.exploitability_cause:
            notice_once(f"The exploitability is left out, since {outcome.exploitability_cause}")
    if args.json:
        print_json(
            [
                outcome.as_json() if isinstance(outcome, Evaluation) else {"agent": name, "error": cause_of(outcome)}
                for name, outcome in outcomes
            ]
        )
    elif results := [outcome for _, outcome in outcomes if isinstance(outcome, Evaluation)]:
        _show(game, opponent, results)
    if failed := [f"  agent '{name}' {cause_of(error)}" for name, error in outcomes if isinstance(error, UserError)]:
        advice = ["To wait for a slow agent, add --no-time-limit."] * any("gave no answer" in line for line in failed)
        raise UserError("\n".join([f"{len(failed)} of {len(names)} agents failed:", *failed, *advice]))


def _show(game: Game, opponent: str, results: Sequence[Evaluation]) -> None:
    against = f" against {opponent}" if game.players > 1 else ""
    optimum = f" The best possible mean score is {results[0].optimum:.2f}." if results[0].optimum else ""
    say(f"{game}, {results[0].games:,} games each{against}.{optimum}\n")
    show_results(results)
    show_details(results)


if __name__ == "__main__":
    run(main)
