"""What each legal action does."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest import diplomacy, events
from general_env.games.conquest import state as s
from general_env.games.maps.cards import discard, draw
from general_env.games.maps.chance import Record, below, note

_ROUNDING = 1e-9  # So that 0.29 of 100 armies is 29.


@compiled
def start(state: np.ndarray, boards: np.ndarray, chances: np.ndarray) -> None:
    board, chance = boards[0], chances[0]
    players, undealt = board.players, np.zeros(board.players, np.int64)
    armies = board.starting_armies_per_territory * -(-board.places // players) + board.starting_extra
    for game in state:
        game.winner, game.source, game.target, game.turns_left = -1, -1, -1, board.max_turns
        for seat in range(players):
            undealt[seat] = (board.places + seat) // players
            game.seat[seat], game.reserve[seat] = seat, armies + seat * board.later_seat_armies - undealt[seat]
        for territory in range(board.places):
            seat, lot = 0, below(chance, board.places - territory)
            while lot >= undealt[seat]:
                seat, lot = seat + 1, lot - undealt[seat]
            undealt[seat] -= 1
            game.owner[territory], game.armies[territory] = seat, 1
        for seat in range(players * board.random_setup):
            while game.reserve[seat]:
                territory = below(chance, board.places)
                game.armies[territory] += game.owner[territory] == seat
                game.reserve[seat] -= game.owner[territory] == seat
        _pass_the_set_up(game, board, wide(0))
        if not game.reserve[game.mover]:
            _begin_turn(game, board, chance, wide(0))


@compiled
def make_moves(state: np.ndarray, boards: np.ndarray, chances: np.ndarray, actions: np.ndarray) -> None:
    for index, game in enumerate(state):
        if actions[index] >= 0 and game.phase != s.OVER:
            make_move(game, boards[0], chances[0], actions[index])


@compiled
def make_move(game: Record, board: Record, chance: Record, action: int) -> None:
    """Make one move, and then skip each part of the turn in which there is nothing to decide."""
    done, game.may_parley = action == s.DONE, 0
    if action >= s.pick(board, s.PARLEY, 0):
        diplomacy.parley(game, board, chance, action - s.pick(board, s.PARLEY, 0))
    elif action >= s.FIRST_PICK:
        kind, territory = divmod(action - s.FIRST_PICK, board.places)
        _pick(game, board, chance, kind, territory)
    elif action >= s.TRADE_THREE:
        for card in range(3):
            discard(game, game.mover, card if action == s.TRADE_MIXED else action - s.TRADE_THREE)
        note(chance, events.TRADED, game.mover, (s.set_value(game, board),))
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
        game.armies[territory] += 1
        game.reserve[game.mover] -= 1
        note(chance, events.PLACED, game.mover, (territory, 1))
        _pass_the_set_up(game, board, game.mover + 1)
    else:
        game.target, game.phase = territory, s.PLACE_COUNT if kind == s.PLACE_ON else s.FORTIFY_COUNT
        if s.movable(game) == 1:
            _add(game, 1)


@compiled
def _pass_the_set_up(game: Record, board: Record, first: int) -> None:
    """To the first seat from `first` on that still has an army to place."""
    for seat in range(first, first + board.players):
        if game.reserve[seat % board.players]:
            game.mover = seat % board.players
            return


@compiled
def _add(game: Record, armies: int) -> None:
    if game.phase == s.PLACE_COUNT:
        game.reserve[game.mover] -= armies
    else:
        game.armies[game.source] -= armies
    game.armies[game.target] += armies
    game.moved += armies


@compiled
def _battle(game: Record, board: Record, chance: Record, target: int, press_on: bool) -> None:
    armies, source, defender = game.armies, wide(game.source), wide(game.owner[target])
    attackers, defenders = armies[source], armies[target]
    while True:
        dice = min(armies[source] - 1, board.attack_dice)
        attack, defence = _throw(chance, dice), _throw(chance, min(armies[target], board.defence_dice))
        lost, destroyed = losses(attack, defence, board.attacker_wins_ties)
        note(chance, events.THREW, game.mover, (source, target, attack, defence, lost, destroyed))
        armies[source] -= lost
        armies[target] -= destroyed
        if not (press_on and armies[target] and armies[source] > 1):
            break
    note(chance, events.FOUGHT, game.mover, (source, target, attackers - armies[source], defenders - armies[target]))
    if armies[target]:
        game.source, game.phase = -1, s.ATTACK
        return
    game.target, game.phase, game.conquered, game.owner[target] = target, s.OCCUPY, 1, game.mover
    _add(game, dice)
    note(chance, events.CONQUERED, game.mover, (target,))
    for territory in range(board.places):
        if game.owner[territory] == defender:
            return
    _fall(game, board, chance, defender)


@compiled
def _fall(game: Record, board: Record, chance: Record, seat: int) -> None:
    game.result[seat] = -1
    if s.standing(game, board) == 1:
        game.winner, game.phase, game.result[game.mover] = game.mover, s.OVER, 1
        return
    note(chance, events.FELLED, game.mover, (seat, wide(game.hand_sizes[seat])))
    diplomacy.end_alliance(game, board, chance, seat, wide(events.DISSOLVED))
    for kind in range(len(s.CARDS)):
        game.hand[game.mover, kind] += game.hand[seat, kind]
        game.hand[seat, kind] = 0
    game.hand_sizes[game.mover] += game.hand_sizes[seat]
    game.hand_sizes[seat] = game.offered[seat] = 0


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
    if game.phase == s.TRADE:  # In the middle of a turn, trading stops as soon as it may.
        return game.conquered != 0 and game.hand_sizes[game.mover] < board.must_trade_at
    ally = s.ally_of(game, board, wide(game.mover))
    if game.phase == s.ATTACK:
        for territory in range(board.places):
            if s.can_spare(game, territory) and s.borders_a_foe(game, board, territory, ally):
                return False
    elif game.phase == s.FORTIFY and game.fortifications_left:
        for territory in range(board.places):
            if s.can_spare(game, territory) and s.can_fortify_from(game, board, territory, ally):
                return False
    return game.phase in (s.ATTACK, s.FORTIFY)


@compiled
def _move_on(game: Record, board: Record, chance: Record) -> None:
    """End the current part of the turn."""
    if game.phase == s.SETUP:
        _begin_turn(game, board, chance, wide(0))
    elif game.phase == s.ANSWER:
        diplomacy.answer(game, board, chance, wide(0))
    elif game.phase in (s.TRADE, s.PLACE, s.ATTACK):
        game.phase = s.PLACE if game.phase == s.TRADE else s.ATTACK if game.phase == s.PLACE else s.FORTIFY
    elif game.phase == s.FORTIFY:
        _end_turn(game, board, chance)
    else:
        if game.phase == s.PLACE_COUNT:
            note(chance, events.PLACED, game.mover, (game.target, game.moved))
        else:
            note(chance, events.MOVED, game.mover, (game.source, game.target, game.moved))
        game.fortifications_left -= game.phase == s.FORTIFY_COUNT
        game.phase = s.PLACE if game.phase == s.PLACE_COUNT else s.ATTACK if game.phase == s.OCCUPY else s.FORTIFY
        game.source, game.target, game.moved = -1, -1, 0
        if game.phase == s.ATTACK and game.hand_sizes[game.mover] > board.must_trade_at:  # With a fallen player's.
            game.phase = s.TRADE


@compiled
def _end_turn(game: Record, board: Record, chance: Record) -> None:
    if game.conquered and draw(game, board, chance, game.mover):
        note(chance, events.DREW, game.mover, (0,))
    diplomacy.end_turn(game, board, chance)
    game.turns_left -= 1
    if game.turns_left <= 0:
        _end_at_the_limit(game, board)
        return
    seat = (game.mover + 1) % board.players
    while game.result[seat] < 0:
        seat = (seat + 1) % board.players
    _begin_turn(game, board, chance, seat)


@compiled
def _end_at_the_limit(game: Record, board: Record) -> None:
    game.phase = s.OVER
    if board.draws_at_limit:
        return
    ranks = s.armies_by_seat(game, board)
    for territory in range(board.places):
        ranks[game.owner[territory]] += 1 << 40  # A territory counts for more than any number of armies.
    best = np.argmax(ranks)
    for seat in range(board.players):
        game.result[seat] = 0 if ranks[seat] == ranks[best] else -1
    if s.standing(game, board) == 1:
        game.winner, game.result[best] = best, 1


@compiled
def _begin_turn(game: Record, board: Record, chance: Record, seat: int) -> None:
    game.mover, game.phase, game.conquered, game.fortifications_left = seat, s.TRADE, 0, board.fortifications
    diplomacy.begin_turn(game, board, chance, seat)
    game.reserve[seat] = s.income(board, s.held_by_continent(game, board)[seat])
    if game.turns_left == board.max_turns:
        game.reserve[seat] = max(int(board.first_turn_armies * game.reserve[seat] + _ROUNDING), 1)
    note(chance, events.RECEIVED, seat, (game.reserve[seat],))
