"""Secret hands. The deck is whatever is in no hand and not discarded: it has no order that could leak."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.maps.chance import Record, below


@compiled
def draw(game: Record, board: Record, chance: Record, seat: int) -> bool:
    """Draw one card. An empty deck is refilled from the discards; without those either, there is none."""
    outside_hands = board.cards.sum() - game.hand.sum()
    if outside_hands <= 0:
        return False
    if outside_hands <= game.discards.sum():
        game.discards[:] = 0
    pick = below(chance, outside_hands - game.discards.sum())
    for kind in range(len(board.cards)):
        pick -= board.cards[kind] - game.hand[:, kind].sum() - game.discards[kind]
        if pick < 0:
            game.hand[seat, kind] += 1
            game.hand_sizes[seat] += 1
            break
    return True


@compiled
def discard(game: Record, seat: int, kind: int) -> None:
    game.hand[seat, kind] -= 1
    game.hand_sizes[seat] -= 1
    game.discards[kind] += 1


@compiled
def deal_hidden_hands(
    state: np.ndarray, boards: np.ndarray, chances: np.ndarray, viewers: np.ndarray, players: int
) -> None:
    """Give each other seat as many cards as it is known to hold, from those that the viewer has not seen."""
    for index, game in enumerate(state):
        for other in range(players):
            game.seat[other] = other
            if other != viewers[index]:
                held, game.hand_sizes[other] = game.hand_sizes[other], 0
                for _ in range(held):
                    draw(game, boards[0], chances[0], other)
