"""An agent's games, with all that it saw, did and got."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agents.games.catalogue import KITS
from agents.players.batches import generators
from general_env.agent import Agent, ask_for_legal
from general_env.game import Game, View, view_of
from general_env.matches import Matches
from general_env.opponents import resolve_opponent

_AT_ONCE, _ACTIONS_OF_A_USUAL_MAP = 256, 300


@dataclass(frozen=True)
class Episode:
    """One game from the agent's seat. There is one more observation and mask than there are moves."""

    observations: View
    masks: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    costs: np.ndarray | None  # The points that each move gave away, where the game is solved.


def play_episodes(game: Game, agent: Agent, opponent: Agent | None, games: int, seed: int) -> Iterator[Episode]:
    (chance, choices), make_judge = generators(seed), KITS[game.id].judge
    judge = make_judge(game, False) if make_judge else None
    # On a larger map, both a game's length and each of its positions grow with the number of actions.
    at_once = max(1, int(_AT_ONCE * min(1, _ACTIONS_OF_A_USUAL_MAP / game.n_actions) ** 2))
    for done in range(0, games, at_once):
        size = min(at_once, games - done)
        matches = Matches(game, size, advice="", opponent=resolve_opponent(game, opponent))
        matches.reset(chance)
        views, masks, moves, lengths = [matches.observe()], [matches.mask.copy()], [], np.zeros(size, int)
        while (rows := np.flatnonzero(~matches.over)).size:
            view = view_of(views[-1], rows)
            actions, costs = np.zeros(size, np.int64), np.zeros(size)
            actions[rows] = ask_for_legal(game, agent, view, choices)
            costs[rows] = judge.see_moves(view, actions[rows]) if judge else 0
            moves.append((actions, matches.step(actions)[0][np.arange(size), matches.seats], costs))
            views.append(matches.observe())
            masks.append(matches.mask.copy())
            lengths[rows] += 1
        seen = {key: np.stack([view[key] for view in views], axis=1) for key in views[0]}
        allowed, taken, paid, lost = (np.stack(steps, axis=1) for steps in (masks, *zip(*moves, strict=True)))
        for index, end in enumerate(lengths):
            observations = {key: values[index, : end + 1] for key, values in seen.items()}
            own = taken[index, :end], paid[index, :end], lost[index, :end] if judge else None
            yield Episode(observations, allowed[index, : end + 1], *own)
