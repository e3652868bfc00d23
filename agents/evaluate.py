"""Score agents: by sampled games, and exactly where an agent allows it."""

import argparse
import contextlib
import secrets
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from loky import cpu_count

from agents.games.catalogue import KITS
from agents.lookup.isolation import Terms, cause_of, in_this_process, ready_for
from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import AgentLike, choosers_among, game_against, with_checkpoints
from agents.lookup.versions import version_of
from agents.programs.agent import RETRIES
from agents.scoring.decision_log import DecisionLog
from agents.scoring.entries import score, score_each
from agents.scoring.gradebook import Gradebook
from agents.scoring.measuring import Evaluation, described, number_of_games
from agents.scoring.pages import INDEX
from agents.scoring.quiz import Quiz
from agents.scoring.result_tables import Result, show_scores, tell_reward
from agents.system.cli import Parser, number, output_to_stderr, print_json, run
from agents.system.console import notice, notice_once, say
from agents.system.journal import opened_journal, stored_settings
from agents.system.threads import scoring_on
from general_env.errors import Notice, UserError, whole_number
from general_env.game import Game
from general_env.registry import RulesArgument
from general_env.settings.text import user_path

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
    with scoring_on(cpu_count()):
        result = score(game, in_this_process(agent, game), rival, games=games, seed=seed)
    for offence in result.offences[:1]:
        lost = f"{result.agent} lost {result.forfeits:,} games by an illegal move. In the first, it {offence.cause}"
        warnings.warn(f"{lost}\n{offence.position}", Notice, stacklevel=2)
    return result


def main(argv: Sequence[str] | None = None) -> None:
    args = _arguments(argv)
    names, is_graded = with_checkpoints(args.agents), bool(args.csv or args.feedback)
    names = list(dict.fromkeys(names)) if is_graded else names  # Patterns may overlap.
    if args.log and len(names) > 1:
        raise UserError("--log is for one agent at a time")
    retries = 0 if is_graded else RETRIES if args.retries is None else whole_number("--retries", args.retries, 0)
    terms = Terms(_seed(args, is_graded), len(names) > 1 and not args.no_time_limit, retries)
    with output_to_stderr(), scoring_on(cpu_count()), ready_for(names):
        game = _game(names, args, is_graded)
        opponent = (args.opponent or KITS[game.id].rival) if game.players > 1 else None
        played = described(game) | {"opponent": opponent, "seed": terms.seed}
        book = Gradebook(names, *(place and user_path(place) for place in (args.csv, args.feedback)))
        outcomes = list(zip(names, _outcomes(names, game, args, terms, played), strict=True))
    results = [outcome for _, outcome in outcomes if not isinstance(outcome, UserError)]
    for result in results:
        if isinstance(result, Evaluation) and result.exploitability_cause:
            notice_once(f"The exploitability is left out, since {result.exploitability_cause}")
    about = _about(game, args, opponent, results) + f" The seed is {terms.seed}." * is_graded
    book.write(game, outcomes, about, played | {"game": str(game)})  # First, since the output may be cut off.
    if args.json:
        print_json([_as_json(name, outcome) | played for name, outcome in outcomes])
    elif results:
        say(f"{about}\n")
        show_scores(results, has_feedback=bool(args.feedback))
    if is_graded:
        notice(f"Wrote {' and '.join(filter(None, (args.csv, args.feedback and f'{args.feedback}/{INDEX}')))}.")
    if failed := [f"  agent '{name}' {cause_of(error)}" for name, error in outcomes if isinstance(error, UserError)]:
        advice = ["To wait for a slow agent, add --no-time-limit."] * any("gave no answer" in line for line in failed)
        raise UserError("\n".join([f"{len(failed)} of {len(names)} agents failed:", *failed, *advice]))


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser("evaluate", __doc__)
    kinds = "a name such as optimal, a run folder, RUN.zip, FILE.py, FILE.onnx, or program:COMMAND"
    parser.add_argument("agents", metavar="AGENT", nargs="+", help=kinds)
    parser.add_game()
    parser.add_argument("--opponent", metavar="AGENT", help="for the other seats (default: heuristic)")
    parser.add_sampling("games for each agent", seed="0, or a drawn one with --csv or --feedback")
    parser.add_argument("--positions", metavar="N", type=number, help="dice: so many single decisions, and no games")
    parser.add_terms(retries=f"{RETRIES}, and none with --csv or --feedback")
    parser.add_argument("--csv", metavar="FILE", help="write a row for each agent")
    parser.add_argument("--feedback", metavar="DIR", help="write a ranking, and a page of mistakes for each agent")
    parser.add_argument("--log", metavar="FILE", help="write a line for each decision, or go on from such a file")
    parser.add_json()
    args = parser.read(argv)
    if args.retries and (args.csv or args.feedback):
        parser.error("graded programs get no retries, so --retries does not go with --csv or --feedback")
    if args.positions is not None and args.games is not None:
        parser.error("give --games or --positions, and not both")
    return args


def _seed(args: argparse.Namespace, is_graded: bool) -> int:
    """Students could tune to a seed that they know."""
    if args.seed is not None:
        return whole_number("--seed", args.seed, 0)
    if not is_graded:
        return 0
    logged = stored_settings(user_path(args.log)) if args.log else {}
    seed = whole_number("the log's seed", logged.get("seed", secrets.randbelow(10**9)), 0)
    notice(f"The seed is drawn. To repeat these games, add --seed {seed}")
    return seed


def _game(names: Sequence[str], args: argparse.Namespace, is_graded: bool) -> Game:
    choosers = choosers_among(names, may_choose=not args.env)
    if is_graded:  # Not even a lone student's file has a say.
        choosers = [name for name in choosers if kind_of(name) is Kind.BUILT_IN]
    game = game_against(choosers, args.env, args.rules, args.players, args.opponent)
    bringing = [name for name in choosers if kind_of(name) is not Kind.BUILT_IN]
    if bringing and len(bringing) < len(names) and not (args.rules and args.players):
        notice(f"All play {game}, since what the flags leave open is taken from {bringing[0]}.")
    tell_reward(game)
    return game


def _outcomes(
    names: Sequence[str], game: Game, args: argparse.Namespace, terms: Terms, played: dict[str, Any]
) -> Sequence[Result | UserError]:
    quiz = None if args.positions is None else Quiz(game, args.positions, terms.seed)
    size = {"games": None if quiz else number_of_games(game, args.games), "positions": args.positions}
    with _opened_log(args.log, names[0], played | size | {"retries": terms.retries}) as log:
        if quiz:
            return score_each(names, game, None, terms, lambda agent, *_: quiz.score(agent, log))
        score_one = partial(score, game, games=args.games, seed=terms.seed, log=log)
        return score_each(names, game, played["opponent"], terms, score_one)


@contextlib.contextmanager
def _opened_log(file: str | None, agent: str, settings: dict[str, Any]) -> Iterator[DecisionLog | None]:
    if file is None:
        yield None
        return
    path = user_path(file)
    with opened_journal(
        path, {"agent": agent, **settings, "digest of the agent's files": version_of(agent, path)}
    ) as journal:
        yield DecisionLog(journal, settings["seed"])


def _as_json(name: str, outcome: Result | UserError) -> dict[str, Any]:
    return {"agent": name, "error": cause_of(outcome)} if isinstance(outcome, UserError) else outcome.as_json()


def _about(game: Game, args: argparse.Namespace, opponent: str | None, results: Sequence[Result]) -> str:
    if args.positions:
        return f"{game}, {args.positions:,} positions each."
    optimum = next((result.optimum for result in results if isinstance(result, Evaluation)), None)
    best = f" The best possible mean score is {optimum:.2f}." if optimum else ""
    against = f" against {opponent}" if opponent else ""
    return f"{game}, {number_of_games(game, args.games):,} games each{against}.{best}"


if __name__ == "__main__":
    run(main)
