"""Agents scored one after another, each as if it were the only one."""

import contextlib
from collections.abc import Iterator, Sequence

from agents.lookup.isolation import entered
from agents.lookup.resolving import AgentLike
from agents.scoring.luck import luck_free_games
from agents.scoring.measuring import Evaluation, measure, number_of_games
from general_env.agent import Agent
from general_env.errors import AgentError, UserError, whole_number
from general_env.game import Game


def score_each(
    sources: Sequence[AgentLike], game: Game, opponent: AgentLike, games: int | None, seed: int, *, timed: bool
) -> Iterator[Evaluation | UserError]:
    """Each agent's results, or what went wrong with it. A lone agent's error is raised."""
    number_of_games(game, games)  # A bad number is no fault of any agent.
    seed, several = whole_number("seed", seed, 0), len(sources) > 1
    with entered(opponent, game, seed, timed=timed) if game.players > 1 else contextlib.nullcontext() as rival:
        for source in sources:
            result: Evaluation | UserError
            try:
                with entered(source, game, seed, timed=timed) as agent:
                    result = score(game, agent, rival, games, seed)
            except UserError as error:
                if not several:
                    raise
                rivals_fault = isinstance(error, AgentError) and error.agent == opponent != source
                result = (
                    AgentError(str(source), f"has no score, since its opponent, {error}") if rivals_fault else error
                )
            yield result


def score(game: Game, agent: Agent, rival: Agent | None, games: int | None, seed: int) -> Evaluation:
    luck_free = luck_free_games(None if games is None else number_of_games(game, games))
    return measure(
        game, agent, rival, games=games, seed=seed, best_response=True, price_chances=True, luck_free_games=luck_free
    )
