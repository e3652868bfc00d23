"""Several agents scored side by side, each as if it were the only one."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from agents.games.catalogue import KITS
from agents.lookup.isolation import Terms, entered, threads_for
from agents.scoring.decision_log import DecisionLog
from agents.scoring.luck import luck_free_games
from agents.scoring.measuring import Evaluation, Watch, measure, number_of_games
from agents.system.console import progress
from agents.system.threads import each_on_threads
from general_env.agent import Agent
from general_env.errors import AgentError, UserError
from general_env.game import Game

Result = TypeVar("Result")


def score_each(
    names: Sequence[str],
    game: Game,
    opponent: str | None,
    terms: Terms,
    score_one: Callable[[Agent, Agent | None, Watch], Result],
) -> list[Result | UserError]:
    """Each agent's results, or what went wrong with it. A lone agent's error is raised, and so is the opponent's."""
    results: dict[int, Result | UserError] = {}
    if judge := KITS[game.id].judge:  # Its tables are made now, and not by several threads at once.
        judge(game, True)
    with contextlib.ExitStack() as stack, progress("Scoring", len(names), lasting=False) as report:
        own, threads = threading.local(), min(threads_for(game, names), len(names))
        rivals = [stack.enter_context(entered(opponent, game, terms)) if opponent else None for _ in range(threads)]

        def work(index: int) -> None:
            name = names[index]
            if not hasattr(own, "rival"):
                own.rival = rivals.pop()
            try:
                with entered(name, game, terms) as agent:
                    results[index] = score_one(agent, own.rival, lambda told: report(len(results), f"{name}: {told}"))
            except UserError as error:
                if len(names) == 1:
                    raise
                rivals_fault = isinstance(error, AgentError) and error.agent == opponent != name
                results[index] = (
                    AgentError(name, f"has no score, since its opponent, {error}") if rivals_fault else error
                )

        each_on_threads(work, range(len(names)), threads)
    return [results[index] for index in range(len(names))]


def score(
    game: Game,
    agent: Agent,
    rival: Agent | None,
    watch: Watch = lambda remark: None,
    *,
    games: int | None,
    seed: int,
    log: DecisionLog | None = None,
) -> Evaluation:
    """With a `log`, it is asked about nothing but its games."""
    return measure(
        game,
        agent,
        rival,
        games=games,
        seed=seed,
        sweep=not log,
        best_response=not log,
        price_chances=True,
        luck_free_games=luck_free_games(None if games is None else number_of_games(game, games)),
        forfeits=True,
        log=log,
        watch=watch,
    )
