"""Score agents: by sampled games, and exactly where an agent allows it."""

from collections.abc import Sequence

from agents.lookup.resolving import AgentLike, agent_for, game_for
from agents.players.batches import global_generators
from agents.scoring.measuring import Evaluation, measure
from agents.scoring.result_tables import show_details, show_results
from agents.system.cli import Parser, output_to_stderr, print_json, run
from agents.system.console import say
from general_env.errors import UserError, whole_number
from general_env.game import Game
from general_env.registry import RulesArgument

__all__ = ["Evaluation", "evaluate"]

_DEFAULT_OPPONENT = "heuristic"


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
    """Score an agent, or anything that `load_agent` takes. Against others, it takes each seat in turn."""
    game = _game([agent], env_id, rules, players, opponent)
    return _evaluate_all([agent], game, opponent, games, seed)[0]


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_argument("agents", metavar="AGENT", nargs="+", help="a name such as optimal, a run folder, or FILE.py")
    parser.add_game()
    parser.add_argument("--opponent", metavar="AGENT", help=f"for the other seats (default: {_DEFAULT_OPPONENT})")
    parser.add_sampling("games for each agent")
    parser.add_json()
    args = parser.read(argv)
    with output_to_stderr():
        game = _game(args.agents, args.env, args.rules, args.players, args.opponent)
        results = _evaluate_all(args.agents, game, args.opponent, args.games, args.seed)
    if args.json:
        print_json([result.as_json() for result in results])
        return
    against = f" against {args.opponent or _DEFAULT_OPPONENT}" if game.players > 1 else ""
    optimum = f" The best possible mean score is {results[0].optimum:.2f}." if results[0].optimum else ""
    say(f"{game}, {results[0].games:,} games each{against}.{optimum}\n")
    show_results(results)
    show_details(results)


def _game(
    agents: Sequence[AgentLike],
    env_id: str | None,
    rules: RulesArgument,
    players: int | None,
    opponent: AgentLike | None,
) -> Game:
    game = game_for([*agents, opponent] if opponent else agents, env_id, rules, players)
    if opponent is None or game.players > 1:
        return game
    if players is not None:
        raise UserError("an opponent needs a seat: set players to 2 or more")
    return type(game)(game.rules, 2)


def _evaluate_all(
    sources: Sequence[AgentLike], game: Game, opponent: AgentLike | None, games: int | None, seed: int
) -> list[Evaluation]:
    seed = whole_number("seed", seed, 0)
    agents = [agent_for(source, game) for source in sources]  # All of them first, so that a slip costs no time.
    rival = agent_for(opponent or _DEFAULT_OPPONENT, game) if game.players > 1 else None
    seeded = global_generators(seed)(measure)  # Afresh for each call.
    return [seeded(game, agent, rival, games=games, seed=seed, price_chances=True) for agent in agents]


if __name__ == "__main__":
    run(main)
