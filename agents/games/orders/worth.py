"""What the heuristic thinks that places, targets and orders are worth. One unit is about one star."""

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record
from general_env.games.orders import state as s
from general_env.games.orders.legal import could_send, target_reason

_HEADQUARTERS = 25.0
_A_PIECE = 0.35


@compiled
def place_worth(game: Record, board: Record, place: int) -> float:
    """The worth of holding a place. In the last round its stars count for more, and all else for less."""
    if place >= board.areas:
        return 1.6 if game.rounds_left > 1 else 0.5
    if place in (board.home[0, s.TROOPS], board.home[1, s.TROOPS]):
        return _HEADQUARTERS
    if game.rounds_left == 1:
        return 0.3 + 1.5 * board.stars[place]
    return 0.9 + 0.9 * board.stars[place] + 0.9 * (game.area_bonus[place] >= 0)


@compiled
def beats(worth: float, most: float, seat: int) -> bool:
    """Whether `worth` is the new best. Blue takes the last of equals, so both colours play a symmetric map alike."""
    return worth > most or (worth == most and seat == 1)


@compiled
def chance_of(margin: float) -> float:
    """The chance of winning a fight, from the pieces to spare under average dice. A margin of 0 is just enough."""
    return min(max(0.78 + 0.3 * margin, 0.0), 1.0) if margin >= 0 else max(0.17 + 0.15 * (margin + 1), 0.0)


@compiled
def danger(game: Record, board: Record, seat: int, place: int, more: int) -> float:
    """The chance of losing a place to an Advance, or the headquarters to a Barrage, if it had `more` extra pieces."""
    attackers, defenders = could_send(game, board, 1 - seat, place), game.pieces[seat, place] + more
    risk = chance_of(attackers - defenders - 1.5) if attackers else 0.0
    for spot in range(board.spots * (place == board.home[seat, s.TROOPS])):
        if board.spot_order[spot] == s.BARRAGE and board.spot_seat[spot] != seat:
            guns = board.spot_place[spot]
            if game.supply[1 - seat, guns] and board.distance[guns, place] <= board.barrage_range:
                dice = (
                    board.barrage_dice + s.bonus(game, board, 1 - seat, s.ARTILLERY) + min(game.hand_sizes[1 - seat], 1)
                )
                risk = max(risk, chance_of(dice - defenders))
    return risk


@compiled
def spare(game: Record, board: Record, seat: int, place: int) -> int:
    """How many pieces a place can send. The headquarters keeps a guard, a larger one when the enemy is near."""
    keep = 1
    if place == board.home[seat, s.TROOPS]:
        keep = 3
        for area in range(board.areas):
            if game.supply[1 - seat, area] and board.distance[place, area] <= board.barrage_range:
                keep = board.stack_limit
    return game.supply[seat, place] * max(game.pieces[seat, place] - keep, 0)


@compiled
def entering_worth(game: Record, board: Record, seat: int, place: int, pieces: int) -> float:
    """The worth of sending pieces into a place. Taking a supplied place from the enemy counts twice."""
    defenders, worth = game.pieces[1 - seat, place], place_worth(game, board, place)
    if not (defenders and pieces):
        return worth * (pieces > 0)
    hits = s.defence_dice(game, board, 1 - seat, place)
    taken, emptied = chance_of(pieces - hits - defenders - 1), chance_of(pieces - hits - defenders)
    home = board.home[seat, s.TROOPS]
    relief = 0.5 * _HEADQUARTERS * danger(game, board, seat, home, 0) if board.distance[place, home] == 1 else 0.0
    return (
        worth * taken
        + (worth * game.supply[1 - seat, place] + relief) * emptied
        - _A_PIECE * hits
        - 0.5 * (1 - emptied)
    )


@compiled
def holding_worth(game: Record, board: Record, seat: int, place: int, pieces: int) -> float:
    """The worth of adding pieces to a place of one's own: they guard it, and stand ready at the front."""
    safer, ahead = danger(game, board, seat, place, 0), 0.0
    if safer:
        safer -= danger(game, board, seat, place, pieces + 1)
    for other in neighbours(board, place):
        if not game.pieces[seat, other]:
            ahead = max(ahead, min(place_worth(game, board, other), 4.0))
    return place_worth(game, board, place) * safer + 0.1 * ahead * pieces / (1 + 0.15 * game.pieces[seat, place])


@compiled
def best_target(game: Record, board: Record, seat: int, spot: int, strength: int) -> tuple[int, float]:
    """The best area to target, and its worth. `strength` counts the troops of a Paradrop, or else the dice."""
    best, most = 0, -9.0
    for area in range(board.areas):
        if target_reason(game, board, seat, spot, area) != LEGAL:
            continue
        if board.spot_order[spot] != s.PARADROP:
            defenders = game.pieces[1 - seat, area]
            emptied = chance_of(strength - defenders) * (0.3 + 0.7 * game.supply[1 - seat, area])
            worth = (
                _A_PIECE * min(strength, defenders) * (game.rounds_left > 1) + place_worth(game, board, area) * emptied
            )
        elif game.pieces[seat, area]:
            room = min(strength, board.stack_limit - game.pieces[seat, area])
            worth = holding_worth(game, board, seat, area, room) * game.supply[seat, area] * (room > 0)
        else:
            supplied = 0
            for other in neighbours(board, area):
                supplied |= game.supply[seat, other]
            worth = entering_worth(game, board, seat, area, strength) * (0.3 + 0.7 * supplied)
        if beats(worth, most, seat):
            best, most = area, worth
    return best, most


@compiled
def order_worth(game: Record, board: Record, seat: int, spot: int) -> float:
    order, place = board.spot_order[spot], wide(board.spot_place[spot])
    card, reserve = s.card_for(order), game.reserve[seat, s.arm_for(order)]
    extra = board.card_effect[card] if card >= 0 and game.hand[seat, card] else 0
    has_a_future = game.rounds_left > 1 or game.commanders[seat] > 2
    if order in (s.ADVANCE, s.FLY):
        pieces = 0
        for other in neighbours(board, place):
            pieces += spare(game, board, seat, other)
        return entering_worth(game, board, seat, place, pieces + min(extra, reserve)) if pieces else 0.0
    if order == s.PARADROP:
        troops = board.paradrop_troops + s.bonus(game, board, seat, s.AIRFIELD) + extra
        troops = max(min(troops - s.bonus(game, board, 1 - seat, s.AIR_CONTROL), reserve), 0)
        return best_target(game, board, seat, spot, troops)[1] + 0.5 * _A_PIECE * troops * has_a_future
    if order == s.BARRAGE:
        return best_target(
            game, board, seat, spot, board.barrage_dice + s.bonus(game, board, seat, s.ARTILLERY) + extra
        )[1]
    if order == s.BOMB:
        return best_target(game, board, seat, spot, game.pieces[seat, place] - 1)[1] - 0.1
    if order == s.PLAN:
        return (0.7 + 0.6 * board.spot_amount[spot, seat]) * has_a_future + 0.25 * board.spot_initiative[spot]
    pieces = min(board.spot_amount[spot, seat] + (order == s.REINFORCE) * s.bonus(game, board, seat, s.DEPOT), reserve)
    if order == s.TAKE_OFF:
        return 0.35 * pieces * (game.rounds_left > 1)
    home = wide(board.home[seat, s.TROOPS])
    rescue = _HEADQUARTERS * danger(game, board, seat, home, 0) * (game.pieces[seat, home] < board.stack_limit)
    return (_A_PIECE + 0.15 * has_a_future) * pieces + rescue * (pieces > 0)
