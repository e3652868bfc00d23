"""Conquest by rules of thumb: go for continents, guard their borders, and attack when the true odds are good."""

import numpy as np

from agents.games.conquest import politics
from agents.games.maps.heuristic import CompiledHeuristic
from general_env.agent import or_first_legal
from general_env.compiling import compiled, wide
from general_env.games.conquest import prospects
from general_env.games.conquest import state as s
from general_env.games.conquest.odds import quick_odds
from general_env.games.conquest.step import make_move
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record
from general_env.games.maps.game import MapGame

_A_RAID = 4  # The armies that the enemy is expected to add before attacking.
_AGAINST_THE_LEADER, _AGAINST_THE_PREY = 2.0, 6.0  # What their territories' worth is multiplied by.
_ODDS_IN_A_HUNT = 0.35
_PLAYOUTS_AFFORDED = 384 * 2 * 42**2  # A playout's time grows with the players and the square of the territories.

TEMPER = np.dtype(
    [
        ("odds_for_a_card", np.float64),  # The odds that it needs for a turn's first conquest.
        ("odds_afterwards", np.float64),
        ("spoiling", np.float64),  # What breaking another's continent is worth, as a share of its bonus.
        ("guarding", np.float64),  # The weight of defence in placing armies.
        ("spreading", np.float64),  # What each enemy neighbour adds to a territory's need of armies.
    ]
)


@compiled
def choose(game: Record, board: Record, temper: Record) -> int:
    phase = game.phase
    if phase in (s.PLACE_COUNT, s.FORTIFY_COUNT):
        return s.ADD_ALL
    held, ally = s.held_by_continent(game, board), s.ally_of(game, board, wide(game.mover))
    leader, prey = politics.leader_of(game, board, held), politics.prey_of(game, board, held)
    if phase == s.ANSWER:
        return s.pick(board, s.PARLEY, s.ACCEPT) if politics.accepts(game, board, leader, prey) else s.DONE
    if phase == s.TRADE:
        if game.may_parley and s.standing(game, board) > 2:
            word = politics.opening_word(game, board, leader, prey)
            if word != politics.NOBODY:
                return word
        trade = prospects.set_in_hand(game, game.mover)
        if trade != s.DONE:
            return trade
    own, theirs = np.empty(board.places, np.int32), np.empty(board.places, np.int32)  # An ally's armies are neither.
    for territory in range(board.places):
        owner, armies = wide(game.owner[territory]), game.armies[territory]
        own[territory], theirs[territory] = (
            armies * (owner == game.mover),
            armies * (owner not in (wide(game.mover), ally)),
        )
    if phase == s.FORTIFY:
        return _idlest(game, board, own, theirs, ally)
    worth = _worth(game, board, temper, held, leader, prey)
    if phase <= s.PLACE:
        armies = game.reserve[game.mover] + (_A_RAID if phase == s.SETUP else 0)
        return s.pick(board, s.PLACE_ON, _neediest(game, board, temper, worth, theirs, own, armies))
    if phase in (s.ATTACK, s.TARGET):
        return _attack(game, board, temper, worth, own, theirs, prey)
    if phase == s.DESTINATION:
        reached = s.destinations(game, board, wide(game.source))
        return s.pick(board, s.FORTIFY_TO, _neediest(game, board, temper, worth, theirs, reached, s.movable(game)))
    return _occupy(game, board, worth, theirs)


@compiled
def _worth(game: Record, board: Record, temper: Record, held: np.ndarray, leader: int, prey: int) -> np.ndarray:
    """Each territory's worth: higher as we near holding its whole continent, or if it breaks the enemy's bonus."""
    worth = np.empty(board.places)
    for territory in range(board.places):
        continent, owner = board.continent[territory], game.owner[territory]
        foreign, size = owner != game.mover, board.continent_size[continent]
        share, spoils = (held[game.mover, continent] + foreign) / size, foreign and held[owner, continent] == size
        worth[territory] = 1 + board.bonus[continent] * (share**3 + temper.spoiling * spoils)
        if foreign and owner in (leader, prey):
            worth[territory] *= _AGAINST_THE_PREY if owner == prey else _AGAINST_THE_LEADER
    return worth


@compiled
def _threat(board: Record, theirs: np.ndarray, territory: int) -> int:
    """The size of the largest enemy army next to the territory."""
    largest = 0
    for other in neighbours(board, territory):
        largest = max(largest, theirs[other])
    return largest


@compiled
def _neediest(
    game: Record, board: Record, temper: Record, worth: np.ndarray, theirs: np.ndarray, allowed: np.ndarray, armies: int
) -> int:
    """The allowed territory where more armies help most, in attack and in defence."""
    best, most = 0, -1.0
    for territory in range(board.places):
        if not allowed[territory]:
            continue
        there, gain, targets = game.armies[territory], 0.0, 0
        for other in neighbours(board, territory):
            if theirs[other]:
                after, now = (
                    quick_odds(board, there + armies - 1, theirs[other]),
                    quick_odds(board, there - 1, theirs[other]),
                )
                gain, targets = max(gain, worth[other] * (after - 0.3 * now)), targets + 1
        if targets:
            raid = _threat(board, theirs, territory) + _A_RAID - 1
            safer = quick_odds(board, raid, there) - quick_odds(board, raid, there + armies)
            gain += temper.spreading * targets + temper.guarding * worth[territory] * safer
        if gain > most:
            best, most = territory, gain
    return best


@compiled
def _attack(
    game: Record, board: Record, temper: Record, worth: np.ndarray, own: np.ndarray, theirs: np.ndarray, prey: int
) -> int:
    chosen = game.phase == s.TARGET
    needed = 0.0 if chosen else temper.odds_afterwards if game.conquered else temper.odds_for_a_card
    action, most = s.DONE, -1.0
    for source in range(game.source, game.source + 1) if chosen else range(board.places):
        if own[source] > 1:
            for target in neighbours(board, source):
                odds = quick_odds(board, own[source] - 1, theirs[target]) if theirs[target] else -1.0
                hunting = game.owner[target] == prey and odds >= _ODDS_IN_A_HUNT
                if (odds >= needed or hunting) and odds * worth[target] > most:
                    most = odds * worth[target]
                    action = s.pick(board, s.PRESS_ON, target) if chosen else s.pick(board, s.ATTACK_FROM, source)
    return action


@compiled
def _occupy(game: Record, board: Record, worth: np.ndarray, theirs: np.ndarray) -> int:
    """After a conquest, send the armies towards the enemy. If both sides are at risk, guard a valuable continent."""
    behind, ahead = _threat(board, theirs, wide(game.source)), _threat(board, theirs, wide(game.target))
    spare = s.movable(game)
    if behind and not ahead:
        return s.DONE
    if behind and worth[game.source] >= 1 + board.bonus[board.continent[game.source]]:
        spare -= min(behind, (spare + game.moved) // 2)
    return s.adding(game, spare)


@compiled
def _idlest(game: Record, board: Record, own: np.ndarray, theirs: np.ndarray, ally: int) -> int:
    """Fortify from the largest army that has no enemy next to it."""
    action, most = s.DONE, 1
    for territory in range(board.places):
        is_idle = own[territory] > most and not _threat(board, theirs, territory)
        if is_idle and s.can_fortify_from(game, board, territory, ally):
            action, most = s.pick(board, s.FORTIFY_FROM, territory), own[territory]
    return action


@compiled
def _choose_all(
    state: np.ndarray, boards: np.ndarray, mask: np.ndarray, tempers: np.ndarray, source: int
) -> np.ndarray:
    actions = np.zeros(len(state), np.int64)
    for index, game in enumerate(state):
        if game.phase != s.OVER:
            actions[index] = choose(game, boards[0], tempers[0])
    return or_first_legal(actions, mask)


@compiled
def _finish_all(state: np.ndarray, boards: np.ndarray, chances: np.ndarray, tempers: np.ndarray) -> None:
    for game in state:
        while game.phase != s.OVER:
            make_move(game, boards[0], chances[0], choose(game, boards[0], tempers[0]))


class Heuristic(CompiledHeuristic):
    """As on `Conquest-v0`, where it keeps its moves."""

    choose_all, finish_all = _choose_all, _finish_all
    settings = np.array([(0.5, 0.6, 0.6, 0.3, 0.1)], TEMPER)
    simulations = 384


class HeuristicV1(Heuristic):
    """Bolder, and far keener to break another's continent."""

    settings = np.array([(0.45, 0.45, 4.0, 0.3, 0.2)], TEMPER)

    def __init__(self, game: MapGame) -> None:
        super().__init__(game)
        self.simulations = min(self.simulations, _PLAYOUTS_AFFORDED // (game.players * len(game.names) ** 2) + 1)
