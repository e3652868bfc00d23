"""What each player has to come: armies from income and cards, and by a rule of thumb, a share of the win."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.conquest import campaigns
from general_env.games.conquest import state as s
from general_env.games.maps.chance import Record

_A_TERRITORY = 0.7  # Its worth in armies.
_CHANCES_OF_A_SET = (0.0, 0.0, 0.0, 1 / 3, 7 / 9, 1.0)  # By the number of cards, from a large deck.


@compiled
def chance_of_a_set(cards: int) -> float:
    return _CHANCES_OF_A_SET[min(cards, 5)]


@compiled
def set_in_hand(game: Record, seat: int) -> int:
    """The action that trades a set of the seat's, or `DONE` if it has none."""
    for symbol in range(len(s.CARDS)):
        if game.hand[seat, symbol] >= 3:
            return s.TRADE_THREE + symbol
    return s.TRADE_MIXED if game.hand[seat, 0] and game.hand[seat, 1] and game.hand[seat, 2] else s.DONE


@compiled
def armies_at_hand(game: Record, board: Record) -> int:
    """The armies that the mover could still place in this turn, with any sets that it may trade now."""
    may_trade = game.phase == s.TRADE and set_in_hand(game, game.mover) != s.DONE
    sets = max((game.hand_sizes[game.mover] - 2) // 3, 1) if may_trade else 0
    return game.reserve[game.mover] + sets * s.set_value(game, board)


@compiled
def most_next_turn(game: Record, board: Record, seat: int, income: int) -> int:
    """The seat's new armies, if it holds a set where it could."""
    return income + s.set_value(game, board) * (game.hand_sizes[seat] >= 3)


@compiled
def chance_next_turn(game: Record, board: Record, goal: int, income: int, campaign: Record) -> float:
    """The chance that a surveyed attacker reaches a goal in its next turn, for which it may hold a set or not."""
    has_a_set = chance_of_a_set(game.hand_sizes[campaign.attacker])
    most = most_next_turn(game, board, campaign.attacker, income)
    if not campaigns.plan(game, board, goal, most, campaign):
        return 0.0
    without = campaigns.chance_with(game, board, income, campaign)
    return (
        without + has_a_set * (campaigns.chance_with(game, board, most, campaign) - without) if has_a_set else without
    )


@compiled
def spoils(game: Record, board: Record, seat: int) -> float:
    """The worth of a seat's cards in armies: a third of the next set for each."""
    return game.hand_sizes[seat] * s.set_value(game, board) / 3


@compiled
def strengths(game: Record, board: Record) -> np.ndarray:
    """For each seat: its armies, a little for each territory, and its cards."""
    totals = np.empty(board.players)
    for seat in range(board.players):
        totals[seat] = game.reserve[seat] + spoils(game, board, seat)
    for territory in range(board.places):
        totals[game.owner[territory]] += game.armies[territory] + _A_TERRITORY
    return totals


@compiled
def fill_forecasts(state: np.ndarray, boards: np.ndarray, out: np.ndarray) -> None:
    """Each seat's return, if its chance were its share of the squared strengths, as in Lanchester's square law."""
    for index, game in enumerate(state):
        squares = strengths(game, boards[0]) ** 2
        for seat in range(len(squares)):
            out[index, seat] = (
                s.result_of(game, seat) if game.phase == s.OVER else 2 * squares[seat] / squares.sum() - 1
            )
