"""One game of an agent, move by move, for TensorBoard's text tab."""

import re

import numpy as np

from agents.players.batches import generators, lineup, play_out
from general_env.agent import Agent
from general_env.game import Game, View, row

_MOST_MOVES = 300


def sample_game(game: Game, agent: Agent, opponent: Agent | None) -> str:
    """The agent's moves from the first seat, and how the game ended, as Markdown in which all names stay text."""
    chance, choices = generators(0)
    choose = lineup(game, [agent, *[opponent or agent] * (game.players - 1)], choices)
    moves: list[tuple[str, str]] = []

    def noted(seat: int, view: View) -> np.ndarray:
        actions, position = choose(seat, view), row(view, 0)
        if seat == 0 and len(moves) < _MOST_MOVES:
            moves.append((game.situation(position), game.action_name(position, int(actions[0]))))
        return actions

    state = game.start(1, chance)
    play_out(game, state, noted, chance)
    ending = game.text(row(game.view(state, np.zeros(1, np.int64)), 0))
    table = ["| position | move |", "|---|---|", *(f"| {as_text(seen)} | {as_text(move)} |" for seen, move in moves)]
    return "\n".join([*table, "", *(f"    {line}" for line in ending.splitlines())])


def as_text(words: str) -> str:
    """For one line of Markdown. TensorBoard's dialect has no backslash escape for some marks, so all are entities."""
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", lambda mark: f"&#{ord(mark[0])};", " ".join(words.split()))
