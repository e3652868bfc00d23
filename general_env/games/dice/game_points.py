"""The stakes of a card whose columns are won apart. `totals` are each seat's in each column."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.card import Card, Cards


@compiled
def _won(card: Card, totals: np.ndarray) -> np.ndarray:
    """(players,): the game points that each wins from each other. A tie for the best total pays nobody."""
    points, columns_won = np.zeros(len(totals), np.int64), np.zeros(len(totals), np.int64)
    for column in range(card["columns"]):
        best, is_tied = 0, False
        for seat in range(1, len(totals)):
            if totals[seat, column] >= totals[best, column]:
                best, is_tied = seat, totals[seat, column] == totals[best, column]
        if not is_tied:
            columns_won[best] += 1
            points[best] += card["game_points"][column] + card["sweep_bonus"] * (columns_won[best] == card["columns"])
    return points


@compiled
def game_points_of(cards: Cards, totals: np.ndarray) -> np.ndarray:
    """(games, players), from (games, players, columns): what each would win from each other, as the columns stand."""
    points = np.empty((totals.shape[0], totals.shape[1]), np.int64)
    for game in range(len(totals)):
        for seat, own in enumerate(_won(cards[0], totals[game])):
            points[game, seat] = own
    return points


@compiled
def most_game_points(card: Card) -> int:
    """What a sweep wins from each other player."""
    most = card["sweep_bonus"]
    for points in card["game_points"]:
        most += points
    return most


@compiled
def fill_net_shares(card: Card, totals: np.ndarray, rewards: np.ndarray) -> None:
    """Each seat's net game points, over the most that it can win."""
    won, players, together = _won(card, totals), len(totals), 0
    for own in won:
        together += own
    for seat in range(players):
        rewards[seat] = (players * won[seat] - together) / ((players - 1) * most_game_points(card))
