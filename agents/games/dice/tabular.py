"""A small card as a textbook's Markov decision process."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from agents.games.dice.small_cards import every_scorecard, is_small, records, throw_chances, with_every_hand
from general_env.agent import checked_view
from general_env.errors import UserError
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL
from general_env.games.dice.card import summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HOLD_OF_ACTION, N_HANDS, N_HOLDS, hands_of
from general_env.machine import require_memory

_SMALLER = "Each box doubles it, so take a card of a few boxes, such as rules='mini'."


class TabularModel:
    """Position 0 is the end of the game. Its one action pays nothing and leads back to it.

    - `observations`: each position as a batch of dict observations.
    - `mask`, `rewards`: (positions, actions), whether an action is legal, and what it pays.
    - `transitions`: sparse (positions * actions, positions). Row `s * actions + a` has the chances of what follows.
    - `start`: (positions,), the chances of the game's first position.
    """

    def __init__(self, game: DiceGame) -> None:
        if game.rules.has_columns:
            raise UserError(f"only a card of one plain column can be listed, and not that of {game.heading}")
        if not is_small(game):
            raise UserError(f"the card of {game.heading} has too many positions to list. {_SMALLER}")
        self.game, scorecards = game, every_scorecard(game)
        summaries = summaries_of(game.cards, scorecards)[:, 0]
        is_full = summaries >> game.card["open_shift"] == 0
        self._summaries, later = summaries[~is_full], [False, True] if game.any_full_throw else [False]
        self._stages = [(1, True), *((roll, served) for roll in range(2, game.rules.rolls + 1) for served in later)]
        hands_after_holds = np.count_nonzero(throw_chances()[HOLD_OF_ACTION[0, :HOLD_ALL]])
        entries = (
            len(self._stages) * len(self._summaries) * N_HANDS * (hands_after_holds + N_HANDS * len(game.boxes) / 2)
        )
        require_memory(16 * entries, "the model of this card", _SMALLER)

        views = [with_every_hand(game, scorecards[~is_full], *stage) for stage in self._stages]
        end = with_every_hand(game, scorecards[:1], game.rules.rolls, True)
        self.observations = {key: np.concatenate([end[key][:1], *(view[key] for view in views)]) for key in end}
        self.mask = game.mask(self.observations)
        self.rewards, throws = self._rewards_and_throws()
        chances = self._chances_of_throws()
        self.transitions = chances[np.where(self.mask, throws, chances.shape[0] - 1).ravel()]
        self.start = chances[[self._throw(0, len(self._summaries) - 1, 0)]].toarray()[0]

    def index(self, observation: Mapping[str, Any]) -> np.ndarray:
        """The number of the position that one dict observation shows, or of each in a batch."""
        view, single = checked_view(self.game, observation)
        summaries, roll = summaries_of(self.game.cards, view["scorecard"])[:, 0], view["roll"][:, 0]
        is_over = summaries >> self.game.card["open_shift"] == 0
        if not (is_over | np.isin(summaries, self._summaries)).all():
            raise UserError("no game under these rules can reach that scorecard")
        served = (roll == 1) | (self.game.any_full_throw & ~view["locked"].any(axis=1))
        stages = np.array([self._stages.index(stage) for stage in zip(roll, served, strict=True)], int)
        cards = stages * len(self._summaries) + np.searchsorted(self._summaries, summaries)
        numbers = np.where(is_over, 0, 1 + cards * N_HANDS + hands_of(view["dice"]))
        return numbers[0] if single else numbers

    def _throw(self, stage: Any, card: Any, hold: Any) -> Any:
        """A move leads to a throw: of the dice beside a hold, into a stage of a card's turn. Throw 0 ends the game."""
        return 1 + (stage * len(self._summaries) + card) * N_HOLDS + hold

    def _chances_of_throws(self) -> sparse.csr_array:
        """(throws, positions), and a last, empty row for the illegal actions."""
        turns = sparse.kron(
            sparse.eye_array(len(self._stages) * len(self._summaries)), sparse.csr_array(throw_chances())
        )
        chances = sparse.block_diag([sparse.eye_array(1), turns], format="csr")
        chances.eliminate_zeros()
        return sparse.csr_array(sparse.vstack([chances, sparse.csr_array((1, chances.shape[1]))]))

    def _rewards_and_throws(self) -> tuple[np.ndarray, np.ndarray]:
        game, cards = self.game, np.arange(len(self._summaries))[:, np.newaxis, np.newaxis]
        shape = len(self._stages), len(cards), N_HANDS, game.n_actions
        rewards, throws = np.zeros(shape), np.zeros(shape, np.int64)
        for stage, (roll, served) in enumerate(self._stages):
            gains, following = records(game.cards, self._summaries[:, np.newaxis], served)
            rewards[stage, ..., FIRST_RECORD:] = gains.clip(min=0)
            next_turns = self._throw(0, np.searchsorted(self._summaries, following), 0)
            throws[stage, ..., FIRST_RECORD:] = np.where(following >> game.card["open_shift"], next_turns, 0)
            if roll < game.rules.rolls:
                stages = self._stages.index((roll + 1, False)) + (game.any_full_throw & (HOLD_OF_ACTION == 0))
                throws[stage, ..., :FIRST_RECORD] = self._throw(stages, cards, HOLD_OF_ACTION)
        return tuple(np.insert(each.reshape(-1, game.n_actions), 0, 0, axis=0) for each in (rewards, throws))  # type: ignore[return-value]
