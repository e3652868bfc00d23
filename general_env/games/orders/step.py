"""What each legal action does. Whether a player is asked depends only on what both can see."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.maps.cards import discard, draw
from general_env.games.maps.chance import Record, note
from general_env.games.orders import combat, events, rounds
from general_env.games.orders import state as s
from general_env.games.orders.legal import card_in_question, pick_in_question, pick_reason


@compiled
def make_moves(state: np.ndarray, boards: np.ndarray, chances: np.ndarray, actions: np.ndarray) -> None:
    for index, game in enumerate(state):
        if actions[index] >= 0 and game.phase != s.OVER:
            make_move(game, boards[0], chances[0], actions[index])


@compiled
def make_move(game: Record, board: Record, chance: Record, action: int) -> None:
    done, spot = action == s.DONE, action - s.FIRST_SPOT
    if spot >= board.spots:
        _pick(game, board, (spot - board.spots) % board.places)
        done = game.phase == s.TARGET
    elif spot >= 0 and game.phase == s.WITHDRAW:
        game.spots[game.mover, spot] = 0
        game.commanders[game.mover] += 1
        rounds.give_back(game, chance)
    elif spot >= 0:
        _give_order(game, board, chance, spot)
    elif action >= s.SPEND:
        discard(game, game.mover, action - s.SPEND)
        combat.throw(game, chance)
    elif not done:
        _play(game, board, action - s.PLAY)
        done = game.phase != s.TURN  # In any other phase, playing its one card ends the phase.
    while game.phase != s.OVER and (done or not _has_a_choice(game, board)):
        _move_on(game, board, chance)
        done = False


@compiled
def _give_order(game: Record, board: Record, chance: Record, spot: int) -> None:
    seat, order = game.active, board.spot_order[spot]
    amount = board.spot_amount[spot, seat]
    game.spots[seat, spot], game.spot, game.phase = 1, spot, s.TARGET
    game.commanders[seat] -= 1
    if order >= s.REINFORCE:
        game.support_used[seat, order - s.REINFORCE] = 1
    if order in (s.ADVANCE, s.FLY):
        game.target = board.spot_place[spot]
    elif order == s.PARADROP:
        hindered = s.bonus(game, board, 1 - seat, s.AIR_CONTROL)
        game.to_place = max(board.paradrop_troops + s.bonus(game, board, seat, s.AIRFIELD) - hindered, 0)
    elif order == s.BARRAGE:
        game.dice = board.barrage_dice + s.bonus(game, board, seat, s.ARTILLERY)
    elif order in (s.REINFORCE, s.TAKE_OFF):
        game.to_place = amount + (order == s.REINFORCE) * s.bonus(game, board, seat, s.DEPOT)
    elif order == s.PLAN:
        drawn = 0
        for _ in range(amount + s.bonus(game, board, seat, s.STAFF)):
            drawn += draw(game, board, chance, seat)
        note(chance, events.DREW, seat, (drawn,))
        if board.spot_initiative[spot]:
            game.initiative = seat
            note(chance, events.INITIATIVE, seat, (0,))


@compiled
def _pick(game: Record, board: Record, place: int) -> None:
    seat, arm = game.active, s.arm_of(board, place)
    if game.phase == s.TARGET:
        game.target = place
    elif game.phase == s.PLACE:
        game.to_place -= 1
        game.reserve[seat, arm] -= 1
        if game.pieces[1 - seat, place]:
            game.target, game.incoming = place, game.incoming + 1
        else:
            game.pieces[seat, place] += 1
    else:
        game.pieces[seat, place] -= 1
        if game.phase == s.SEND and board.spot_order[game.spot] != s.BOMB:
            game.incoming += 1
            return
        game.reserve[seat, arm] += 1
        game.dice += game.phase == s.SEND
        game.recalls -= game.phase == s.RECALL


@compiled
def _play(game: Record, board: Record, card: int) -> None:
    effect = board.card_effect[card]
    discard(game, game.mover, card)
    if card == s.BLITZ:
        rounds.lend(game, game.mover, min(effect, game.standby[game.mover]))
        game.blitzed = 1
    elif card in (s.HEAVY_GUNS, s.AMBUSH):
        game.dice += effect
    elif card == s.DIG_IN:
        game.hits = max(game.hits - effect, 0)
    else:
        game.to_place += effect


@compiled
def _has_a_choice(game: Record, board: Record) -> bool:
    phase, holds_cards = game.phase, game.hand_sizes[game.mover] > 0
    if phase == s.TURN:
        return holds_cards or game.commanders[game.mover] > 0
    if phase == s.WITHDRAW:
        return rounds.owes_a_commander(game)
    order = board.spot_order[game.spot]
    if pick_in_question(game) >= 0:
        if phase == s.TARGET:
            return order in (s.PARADROP, s.BARRAGE, s.BOMB)
        left = game.recalls if phase == s.RECALL else game.to_place
        wanted = order in (s.ADVANCE, s.FLY, s.BOMB) if phase == s.SEND else left > 0
        for place in range(board.places * wanted):
            if pick_reason(game, board, place) == LEGAL:
                return True
        return False
    if phase == s.RETHROW:
        return holds_cards and game.dice > 0
    card = card_in_question(game, board)
    if (card == s.AMBUSH and s.arm_for(order) == s.PLANES) or (card == s.DIG_IN and game.incoming):
        return False
    return holds_cards and card >= 0 and board.cards[card] > 0


@compiled
def _move_on(game: Record, board: Record, chance: Record) -> None:
    """End the current phase."""
    phase, seat = game.phase, game.active
    if phase in (s.TURN, s.WITHDRAW):
        if phase == s.TURN:
            game.passed[seat] = 1
            note(chance, events.PASSED, seat, (0,))
        rounds.next_turn(game, board, chance)
        return
    order = board.spot_order[game.spot]
    arm = s.arm_for(order)
    game.phase += 1
    if phase == s.CARD and game.reserve[seat, arm] < game.to_place:
        game.recalls = game.to_place - arm * game.reserve[seat, arm]  # Planes: only as many as are missing.
    elif phase == s.RECALL:
        game.recalls, game.to_place = 0, min(game.to_place, game.reserve[seat, arm])
        if order < s.REINFORCE:  # They all land together.
            game.reserve[seat, arm] -= game.to_place
            game.incoming, game.to_place = game.incoming + game.to_place, 0
    elif phase == s.PLACE:
        game.to_place = 0
        _make_contact(game, board, chance, order)
    elif phase == s.MAY_AMBUSH:
        combat.throw(game, chance)
    elif phase == s.RETHROW:
        game.mover = 1 - seat
    if game.phase == s.WITHDRAW:
        if game.target >= 0:
            combat.resolve(game, board, chance)
        rounds.end_order(game, board, chance)


@compiled
def _make_contact(game: Record, board: Record, chance: Record, order: int) -> None:
    """The pieces have arrived: go on to the throw of the dice if there is one, or else to the end of the order."""
    other = 1 - game.active
    if game.incoming:
        note(chance, events.ENTERED, game.active, (game.target, game.incoming))
    elif order == s.PARADROP:
        note(chance, events.NONE_LANDED, game.active, (wide(game.target),))
    if order in (s.BARRAGE, s.BOMB):
        game.phase = s.RETHROW
        combat.throw(game, chance)
    elif game.incoming and game.pieces[other, game.target]:
        game.mover, game.dice = other, s.defence_dice(game, board, other, game.target)
    else:
        game.phase = s.WITHDRAW
