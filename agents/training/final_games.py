"""How many games a run's long evaluations play by default. It goes by counts and not by a clock, so a run repeats."""

from agents.games.catalogue import KITS
from agents.lookup.lookaheads import is_at_hand
from agents.lookup.resolving import agent_for
from agents.players.batches import generators, lineup, play_out
from agents.players.own_agents import FunctionAgent
from agents.players.searcher import Searcher
from general_env.agent import Agent
from general_env.game import Game
from general_env.games.dice.game import DiceGame

_MOST_WORK = 400_000_000  # Some seconds' worth. A move counts 1 for each action of the game.
_WORK_OF_A_PYTHON_CALL = 500
_ROUND_NUMBERS = (5000, 2000, 1000, 500, 200, 100, 50, 20, 10)
_PROBED_GAMES = 2
_LUCK_FREE_WORK = 40_000  # About a second's worth. A turn counts 1 for each rival.
_FEWEST_LUCK_FREE = 100


def moves_in_a_game(game: Game) -> float:
    """Between copies of the game's usual rival."""
    (chance, choices), counts = generators(0), list[int]()
    choose = lineup(game, [agent_for(KITS[game.id].rival, game)] * game.players, choices)
    play_out(game, game.start(_PROBED_GAMES, chance), choose, chance, lambda moves, ended: counts.append(moves))
    return sum(counts) / _PROBED_GAMES


def games_to_free_of_luck(game: Game) -> int:
    """How many of an evaluation's games are also counted without their luck. It takes a lookahead that is at hand."""
    if not (isinstance(game, DiceGame) and is_at_hand(game)):
        return 0
    return max(_LUCK_FREE_WORK // (len(game.boxes) * game.players * max(game.players - 1, 1)), _FEWEST_LUCK_FREE)


def affordable_games(game: Game, moves: float, rival: Agent | None) -> int:
    """The usual number for the game, or a smaller round one if the games are long or the rival is slow."""
    kit = KITS[game.id]
    a_move = game.n_actions + _WORK_OF_A_PYTHON_CALL * (kit.runs_in_python or isinstance(rival, FunctionAgent))
    a_game = moves * a_move * (rival.simulations if isinstance(rival, Searcher) else 1)
    choices = [games for games in (kit.games, *_ROUND_NUMBERS) if games <= kit.games]
    return next((games for games in choices if games * a_game <= _MOST_WORK), choices[-1])
