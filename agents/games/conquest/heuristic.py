"""Conquest by rules of thumb: go for continents, guard their borders, and attack when the true odds are good."""

import numpy as np

from agents.games.maps.heuristic import CompiledHeuristic
from general_env.compiling import compiled
from general_env.games.conquest import state as s
from general_env.games.conquest.legal import destinations
from general_env.games.conquest.odds import quick_odds
from general_env.games.conquest.step import make_move
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

_ODDS_FOR_A_CARD, _ODDS_AFTERWARDS = 0.5, 0.6  # The odds needed for a turn's first conquest, and for later ones.
_A_RAID = 4  # The armies that the enemy is expected to add before attacking.


@compiled
def choose(game: Record, board: Record) -> int:
    phase, hand = game.phase, game.hand[game.mover]
    if phase == s.TRADE:
        for symbol, count in enumerate(hand):
            if count >= 3:
                return s.TRADE_THREE + symbol
        if hand[0] and hand[1] and hand[2]:
            return s.TRADE_MIXED
    if phase == s.PLACE_COUNT:
        return s.ADD_ALL
    worth = _worth(game, board)
    if phase <= s.PLACE:
        armies = game.reserve[game.mover] + (_A_RAID if phase == s.SETUP else 0)
        return s.pick(board, s.PLACE_ON, _neediest(game, board, worth, game.armies[game.mover], armies))
    if phase in (s.ATTACK, s.TARGET):
        return _attack(game, board, worth)
    if phase == s.FORTIFY:
        return _idlest(game, board)
    if phase == s.DESTINATION:
        reached = destinations(game, board, game.source)
        return s.pick(board, s.FORTIFY_TO, _neediest(game, board, worth, reached, s.movable(game)))
    return s.ADD_ALL if phase == s.FORTIFY_COUNT else _occupy(game, board, worth)


@compiled
def _worth(game: Record, board: Record) -> np.ndarray:
    """Each territory's worth: higher as we near holding its whole continent, or if it breaks the enemy's bonus."""
    held, worth = s.held_by_continent(game, board, game.mover), np.empty(board.places)
    for territory in range(board.places):
        continent, foreign = board.continent[territory], game.armies[game.mover, territory] == 0
        share = (held[continent] + foreign) / board.continent_size[continent]
        worth[territory] = 1 + board.bonus[continent] * (share**3 + 0.6 * (held[continent] == 0))
    return worth


@compiled
def _threat(game: Record, board: Record, territory: int) -> int:
    """The size of the largest enemy army next to the territory."""
    largest = 0
    for other in neighbours(board, territory):
        largest = max(largest, game.armies[1 - game.mover, other])
    return largest


@compiled
def _neediest(game: Record, board: Record, worth: np.ndarray, allowed: np.ndarray, armies: int) -> int:
    """The allowed territory where more armies help most, in attack and in defence."""
    theirs, best, most = game.armies[1 - game.mover], 0, -1.0
    for territory in range(board.places):
        if not allowed[territory]:
            continue
        there, gain, targets = game.armies[game.mover, territory], 0.0, 0
        for other in neighbours(board, territory):
            if theirs[other]:
                after, now = (
                    quick_odds(board, there + armies - 1, theirs[other]),
                    quick_odds(board, there - 1, theirs[other]),
                )
                gain, targets = max(gain, worth[other] * (after - 0.3 * now)), targets + 1
        if targets:
            raid = _threat(game, board, territory) + _A_RAID - 1
            safer = quick_odds(board, raid, there) - quick_odds(board, raid, there + armies)
            gain += 0.1 * targets + 0.3 * worth[territory] * safer
        if gain > most:
            best, most = territory, gain
    return best


@compiled
def _attack(game: Record, board: Record, worth: np.ndarray) -> int:
    own, theirs = game.armies[game.mover], game.armies[1 - game.mover]
    chosen = game.phase == s.TARGET
    needed = 0.0 if chosen else _ODDS_AFTERWARDS if game.conquered else _ODDS_FOR_A_CARD
    action, most = s.DONE, -1.0
    for source in range(game.source, game.source + 1) if chosen else range(board.places):
        if own[source] > 1:
            for target in neighbours(board, source):
                odds = quick_odds(board, own[source] - 1, theirs[target]) if theirs[target] else -1.0
                if odds >= needed and odds * worth[target] > most:
                    most = odds * worth[target]
                    action = s.pick(board, s.PRESS_ON, target) if chosen else s.pick(board, s.ATTACK_FROM, source)
    return action


@compiled
def _occupy(game: Record, board: Record, worth: np.ndarray) -> int:
    """After a conquest, send the armies towards the enemy. If both sides are at risk, guard a valuable continent."""
    behind, ahead = _threat(game, board, game.source), _threat(game, board, game.target)
    spare = s.movable(game)
    if behind and not ahead:
        return s.DONE
    if behind and worth[game.source] >= 1 + board.bonus[board.continent[game.source]]:
        spare -= min(behind, (spare + game.moved) // 2)
    if spare >= s.movable(game):
        return s.ADD_ALL
    return s.ADD_POWER + min(int(np.log2(spare)), s.N_POWERS - 1) if spare > 0 else s.DONE


@compiled
def _idlest(game: Record, board: Record) -> int:
    """Fortify from the largest army that has no enemy next to it."""
    action, most = s.DONE, 1
    for territory in range(board.places):
        if game.armies[game.mover, territory] > most and not _threat(game, board, territory):
            action, most = s.pick(board, s.FORTIFY_FROM, territory), game.armies[game.mover, territory]
    return action


@compiled
def _choose_all(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray) -> np.ndarray:
    actions = np.zeros(len(state), np.int64)
    for index, game in enumerate(state):
        if game.phase != s.OVER and game.mover == viewers[index]:
            actions[index] = choose(game, boards[0])
    return actions


@compiled
def _finish_all(state: np.ndarray, boards: np.ndarray, chances: np.ndarray) -> None:
    for game in state:
        while game.phase != s.OVER:
            make_move(game, boards[0], chances[0], choose(game, boards[0]))


class Heuristic(CompiledHeuristic):
    choose_all, finish_all = _choose_all, _finish_all
    simulations = 384
