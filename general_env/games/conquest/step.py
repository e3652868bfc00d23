"""What each legal action does."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest import state as s
from general_env.games.maps.cards import discard, draw
from general_env.games.maps.chance import Record, below, note

EVENTS = (
    ("placed", "place", "count"),
    ("traded", "count"),
    ("threw", "source", "place", "attack", "defence", "lost", "destroyed"),  # Dice are digits, the highest first.
    ("fought", "source", "place", "lost", "destroyed"),
    ("conquered", "place"),
    ("moved", "source", "place", "count"),
    ("drew",),
    ("received", "count"),
)
_PLACED, _TRADED, _THREW, _FOUGHT, _CONQUERED, _MOVED, _DREW, _RECEIVED = range(len(EVENTS))


@compiled
def start(state: np.ndarray, boards: np.ndarray, chances: np.ndarray) -> None:
    board, chance = boards[0], chances[0]
    for game in state:
        game.seat[1], game.winner, game.source, game.target = 1, -1, -1, -1
        game.turns_left = board.max_turns
        game.reserve[:] = board.starting_armies_per_territory * ((board.places + 1) // 2)
        first_seats_share = board.places // 2
        for territory in range(board.places):
            seat = 0 if below(chance, board.places - territory) < first_seats_share else 1
            first_seats_share -= seat == 0
            game.armies[seat, territory] = 1
            game.reserve[seat] -= 1
        for seat in range(2 * board.random_setup):
            while game.reserve[seat]:
                territory = below(chance, board.places)
                if game.armies[seat, territory]:
                    game.armies[seat, territory] += 1
                    game.reserve[seat] -= 1
        if not game.reserve[0]:
            _begin_turn(game, board, chance, 0)


@compiled
def make_moves(state: np.ndarray, boards: np.ndarray, chances: np.ndarray, actions: np.ndarray) -> None:
    for index, game in enumerate(state):
        if actions[index] >= 0 and game.phase != s.OVER:
            make_move(game, boards[0], chances[0], actions[index])


@compiled
def make_move(game: Record, board: Record, chance: Record, action: int) -> None:
    """Make one move, and then skip each part of the turn in which there is nothing to decide."""
    done = action == s.DONE
    if action >= s.FIRST_PICK:
        kind, territory = divmod(action - s.FIRST_PICK, board.places)
        _pick(game, board, chance, kind, territory)
    elif action >= s.TRADE_THREE:
        for card in range(3):
            discard(game, game.mover, card if action == s.TRADE_MIXED else action - s.TRADE_THREE)
        note(chance, _TRADED, game.mover, (s.set_value(game, board),))
        game.reserve[game.mover] += s.set_value(game, board)
        game.sets_traded += 1
    elif not done:
        _add(game, s.movable(game) if action == s.ADD_ALL else 1 << (action - s.ADD_POWER))
    while done or _nothing_to_decide(game, board):
        _move_on(game, board, chance)
        done = False


@compiled
def _pick(game: Record, board: Record, chance: Record, kind: int, territory: int) -> None:
    if kind in (s.ATTACK_FROM, s.FORTIFY_FROM):
        game.source, game.phase = territory, s.TARGET if kind == s.ATTACK_FROM else s.DESTINATION
    elif kind in (s.THROW_AT, s.PRESS_ON):
        _battle(game, board, chance, territory, kind == s.PRESS_ON)
    elif game.phase == s.SETUP:
        game.armies[game.mover, territory] += 1
        game.reserve[game.mover] -= 1
        note(chance, _PLACED, game.mover, (territory, 1))
        if game.reserve[1 - game.mover]:
            game.mover = 1 - game.mover
    else:
        game.target, game.phase = territory, s.PLACE_COUNT if kind == s.PLACE_ON else s.FORTIFY_COUNT
        if s.movable(game) == 1:
            _add(game, 1)


@compiled
def _add(game: Record, armies: int) -> None:
    if game.phase == s.PLACE_COUNT:
        game.reserve[game.mover] -= armies
    else:
        game.armies[game.mover, game.source] -= armies
    game.armies[game.mover, game.target] += armies
    game.moved += armies


@compiled
def _battle(game: Record, board: Record, chance: Record, target: int, press_on: bool) -> None:
    own, theirs, source = game.armies[game.mover], game.armies[1 - game.mover], wide(game.source)
    attackers, defenders = own[source], theirs[target]
    while True:
        dice = min(own[source] - 1, board.attack_dice)
        attack, defence = _throw(chance, dice), _throw(chance, min(theirs[target], board.defence_dice))
        lost, destroyed = losses(attack, defence, board.attacker_wins_ties)
        note(chance, _THREW, game.mover, (source, target, attack, defence, lost, destroyed))
        own[source] -= lost
        theirs[target] -= destroyed
        if not (press_on and theirs[target] and own[source] > 1):
            break
    note(chance, _FOUGHT, game.mover, (source, target, attackers - own[source], defenders - theirs[target]))
    if theirs[target]:
        game.source, game.phase = -1, s.ATTACK
        return
    game.target, game.phase, game.conquered = target, s.OCCUPY, 1
    _add(game, dice)
    note(chance, _CONQUERED, game.mover, (target,))
    if not theirs[: board.places].sum():
        game.winner, game.phase = game.mover, s.OVER


@compiled
def _throw(chance: Record, dice: int) -> int:
    """The faces as three digits, the highest first, with 0 for each die that is not thrown."""
    high = middle = low = 0
    for _ in range(dice):
        low = 1 + below(chance, 6)
        middle, low = max(middle, low), min(middle, low)
        high, middle = max(high, middle), min(high, middle)
    return 100 * high + 10 * middle + low


@compiled
def losses(attack: int, defence: int, attacker_wins_ties: int) -> tuple[int, int]:
    """The armies that the attacker and the defender lose, from their two throws."""
    lost = destroyed = 0
    for digit in (100, 10, 1):
        attacking, defending = attack // digit % 10, defence // digit % 10
        if attacking and defending:
            destroyed += attacking + attacker_wins_ties > defending
            lost += attacking + attacker_wins_ties <= defending
    return lost, destroyed


@compiled
def _nothing_to_decide(game: Record, board: Record) -> bool:
    if game.phase in (s.SETUP, s.PLACE):
        return not game.reserve[game.mover]
    if game.phase in (s.PLACE_COUNT, s.OCCUPY, s.FORTIFY_COUNT):
        return not s.movable(game)
    if game.phase == s.ATTACK or (game.phase == s.FORTIFY and game.fortifications_left):
        towards = game.mover ^ (game.phase == s.ATTACK)
        for territory in range(board.places):
            if s.can_leave_for(game, board, territory, towards):
                return False
    return game.phase in (s.ATTACK, s.FORTIFY)


@compiled
def _move_on(game: Record, board: Record, chance: Record) -> None:
    """End the current part of the turn."""
    if game.phase == s.SETUP:
        _begin_turn(game, board, chance, 0)
    elif game.phase in (s.PLACE, s.ATTACK):
        game.phase = s.ATTACK if game.phase == s.PLACE else s.FORTIFY
    elif game.phase == s.FORTIFY:
        if game.conquered and draw(game, board, chance, game.mover):
            note(chance, _DREW, game.mover, (0,))
        game.turns_left -= 1
        if game.turns_left > 0:
            _begin_turn(game, board, chance, 1 - game.mover)
        else:
            game.phase = s.OVER
    else:
        if game.phase == s.PLACE_COUNT:
            note(chance, _PLACED, game.mover, (game.target, game.moved))
        else:
            note(chance, _MOVED, game.mover, (game.source, game.target, game.moved))
        game.fortifications_left -= game.phase == s.FORTIFY_COUNT
        game.phase = s.PLACE if game.phase == s.PLACE_COUNT else s.ATTACK if game.phase == s.OCCUPY else s.FORTIFY
        game.source, game.target, game.moved = -1, -1, 0


@compiled
def _begin_turn(game: Record, board: Record, chance: Record, seat: int) -> None:
    game.mover, game.phase, game.conquered, game.fortifications_left = seat, s.TRADE, 0, board.fortifications
    game.reserve[seat] = s.income(game, board, seat)
    note(chance, _RECEIVED, seat, (game.reserve[seat],))
