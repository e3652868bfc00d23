"""Campaigns as the goals of a search: to fell a player, or to take a continent."""

import numpy as np

from agents.games.conquest import pursuit
from general_env.compiling import compiled, wide
from general_env.game import WAIT, State
from general_env.games.conquest import campaigns, prospects
from general_env.games.conquest.game import Conquest

_WORTH_GOING_ON = 0.1  # With a lower chance, a goal is given up.


class CampaignPlanner:
    def __init__(self, game: Conquest) -> None:
        self._board, self._goals = game.board, np.arange(campaigns.FIRST_CONTINENT + len(game.regions))

    def plans(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        return _assess_all(state, self._board, np.tile(self._goals, (len(state), 1)), campaigns.new_campaigns())

    def actions(self, state: State, goals: np.ndarray) -> np.ndarray:
        chances, actions = _assess_all(state, self._board, goals.reshape(-1, 1), campaigns.new_campaigns())
        return np.where(chances[:, 0] < _WORTH_GOING_ON, WAIT, actions[:, 0])


@compiled
def _assess_all(
    state: np.ndarray, boards: np.ndarray, goals: np.ndarray, scratch: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chances and the next actions for (games, n) goals. A game whose first goal is below 0 is passed over."""
    board, campaign = boards[0], scratch[0]
    chances, actions = np.zeros(goals.shape), np.full(goals.shape, WAIT)
    for index, game in enumerate(state):
        if goals[index, 0] < 0:
            continue
        at_hand = prospects.armies_at_hand(game, board)
        campaigns.survey(game, board, wide(game.mover), at_hand, campaign)
        for place, goal in enumerate(goals[index]):
            chances[index, place], actions[index, place] = pursuit.assess(game, board, goal, at_hand, campaign)
    return chances, actions
