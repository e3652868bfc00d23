"""One game of an agent, move by move, for TensorBoard's text tab."""

import numpy as np

from agents.players.batches import generators, lineup, play_out
from agents.system.markup import as_markdown, tensorboard_text
from general_env.agent import Agent
from general_env.game import Game, View, row

_MOST_MOVES = 300


def sample_game(game: Game, agent: Agent, opponent: Agent | None) -> str:
    """The agent's moves from the first seat, and how the game ended, as Markdown in which all names stay text."""
    chance, choices = generators(0)
    choose = lineup(game, [agent, *[opponent or agent] * (game.players - 1)], choices)
    moves: list[list[str]] = []

    def noted(seat: int, view: View) -> np.ndarray:
        actions, position = choose(seat, view), row(view, 0)
        if seat == 0 and len(moves) < _MOST_MOVES:
            moves.append([game.situation(position), game.action_name(position, int(actions[0]))])
        return actions

    state = game.start(1, chance)
    play_out(game, state, noted, chance)
    ending = game.text(row(game.view(state, np.zeros(1, np.int64)), 0))
    return "\n".join(
        [
            as_markdown([["position", "move"], *moves], tensorboard_text),
            "",
            *(f"    {line}" for line in ending.splitlines()),
        ]
    )
