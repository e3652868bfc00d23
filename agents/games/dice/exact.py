"""The exact mean score of a way of playing a small card, by a sweep from the last round back to the first."""

from collections.abc import Callable

import numpy as np

from agents.games.dice.small_cards import every_scorecard, positions_at, records, throw_chances, with_every_hand
from agents.games.dice.solver import Values
from agents.players.batches import play_out
from general_env.agent import Agent, ask_for_legal
from general_env.game import View, row, view_of
from general_env.games.dice.actions import FIRST_RECORD, OPEN
from general_env.games.dice.card import summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HOLD_OF_ACTION, N_HANDS, N_HOLDS

_CARDS_AT_ONCE = 32  # More would only take more memory.
_CHECKED_GAMES = 1000
_NEGLIGIBLE = 0.002  # Points a game.

# Takes positions, and what gives the value of an action in each. Returns the positions' values.
Decide = Callable[[View, Callable[[np.ndarray], np.ndarray]], np.ndarray]


def exact_mean(game: DiceGame, agent: Agent) -> float:
    rng = np.random.default_rng(0)
    return _sweep(game, lambda view, value_of: value_of(ask_for_legal(game, agent, view, rng)))


def broken_promise(game: DiceGame, agent: Agent, values: Values) -> str | None:
    """A position in which the agent moves otherwise than the sweep would have it, if such moves change its score.

    A sweep asks about one scorecard for all those with the same summary. This plays real games, and asks about each
    position again as the sweep would. Rounding may tip a network's closest decisions, so tiny differences pass.
    """
    scorecards, rng = every_scorecard(game), np.random.default_rng(0)
    summaries = summaries_of(game.cards, scorecards)[:, 0]
    differences: list[tuple[float, str]] = []

    def choose(seat: int, view: View) -> np.ndarray:
        stand_ins = scorecards[np.searchsorted(summaries, summaries_of(game.cards, view["scorecard"])[:, 0])]
        served = (view["roll"][:, 0] == 1) | (game.any_full_throw & ~view["locked"].any(axis=1))
        as_swept = positions_at(game, stand_ins, view["dice"], view["roll"], served)
        moves, swept_moves = (ask_for_legal(game, agent, seen, rng) for seen in (view, as_swept))
        if (rows := np.flatnonzero(moves != swept_moves)).size:
            worth = values.action_values(view_of(view, rows))
            gaps = np.abs(np.diff(np.take_along_axis(worth, np.column_stack([moves, swept_moves])[rows], axis=1)))
            worst = rows[gaps.argmax()]
            position = row(view, worst)
            one, other = (game.action_name(position, int(actions[worst])) for actions in (moves, swept_moves))
            differences.append((gaps.sum(), f"with {game.situation(position)} it chose both '{one}' and '{other}'"))
        return moves

    play_out(game, game.start(_CHECKED_GAMES, rng), choose, rng)
    points_a_game = sum(gap for gap, _ in differences) / _CHECKED_GAMES / game.players
    return max(differences)[1] if points_a_game > _NEGLIGIBLE else None


def mean_of_random_play(game: DiceGame) -> float:
    def decide(view: View, value_of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        mask = game.mask(view)
        values = [value_of(np.full(len(mask), action)) for action in range(game.n_actions)]
        return np.mean(values, axis=0, where=mask.T)

    return _sweep(game, decide)


def _sweep(game: DiceGame, decide: Decide) -> float:
    scorecards, between_turns = every_scorecard(game), np.zeros(game.summaries)
    for boxes_left in range(1, len(game.boxes) + 1):
        due = scorecards[(scorecards == OPEN).sum(axis=1) == boxes_left]
        for part in np.array_split(due, 1 + len(due) // _CARDS_AT_ONCE):
            between_turns[summaries_of(game.cards, part)[:, 0]] = turns = _turn(game, part, between_turns, decide)
    return float(turns[0])  # The first round has one scorecard.


def _turn(game: DiceGame, scorecards: np.ndarray, later: np.ndarray, decide: Decide) -> np.ndarray:
    summaries, throws = summaries_of(game.cards, scorecards), throw_chances()
    recorded = [records(game.cards, summaries, served) for served in (False, True)]
    cards, each_hand = np.divmod(np.arange(len(scorecards) * N_HANDS), N_HANDS)
    holds = np.full((len(scorecards), N_HOLDS), -np.inf)

    def hands(roll: int, served: bool) -> np.ndarray:
        def value_of(actions: np.ndarray) -> np.ndarray:
            (gains, after), boxes = recorded[served], (cards, each_hand, np.maximum(actions - FIRST_RECORD, 0))
            held = holds[cards, HOLD_OF_ACTION[each_hand, actions % FIRST_RECORD]]
            return np.where(actions < FIRST_RECORD, held, gains[boxes] + later[after[boxes]])

        return decide(with_every_hand(game, scorecards, roll, served), value_of).reshape(len(scorecards), -1)

    for roll in range(game.rules.rolls, 1, -1):
        earlier = hands(roll, False) @ throws.T
        if game.any_full_throw:  # Holding nothing can still give a served hand.
            earlier[:, 0] = hands(roll, True) @ throws[0]
        holds = earlier
    return hands(1, True) @ throws[0]
