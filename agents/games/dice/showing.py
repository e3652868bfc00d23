"""What the page and the terminal show of a dice position."""

from agents.games.adapter import Data
from agents.games.dice.table_positions import totals, view_of
from general_env.game import View, row
from general_env.games.dice.actions import FIRST_RECORD, N_DICE
from general_env.games.dice.bonus_features import is_at_stake, standing
from general_env.games.dice.card import FORCED_JOKER, extra_bonus, is_joker, joint_summary
from general_env.games.dice.game import DiceGame
from general_env.games.dice.game_points import game_points_of
from general_env.games.dice.hands import FIVE_EQUAL, hand_of
from general_env.games.dice.positions import all_cards, by_column, column_totals, extra_bonuses, upper_bonuses

NOTES = ("own_face", "joker", "joker_strikes", "extra_bonus", "wins")  # What five equal dice may need explained.


def shown(game: DiceGame, position: Data) -> Data:
    cards, seat = position["cards"], position["seat"]
    rounds = min(map(len, cards))
    # A card lists its boxes in the order of their filling.
    after_round = position | {"cards": [dict(list(card.items())[:rounds]) for card in cards]}
    always = {
        "cards": cards,
        "bonuses": _bonuses(game, position),
        "round": min(rounds + 1, len(game.boxes)),
        "standings": totals(game, after_round) if rounds else None,
        "rounds_done": rounds,
        "most_held": N_DICE - 1,
    } | ({"ending": "dice.served_five_won"} if "served_winner" in position else {})
    always |= _columns(game, position)
    if seat is None or not position["thrown"]:
        unthrown = {"dice": position["dice"] if seat is None else None, "locked": [False] * N_DICE, "roll": 0}
        return always | unthrown | {"offers": {}, "notes": [], "can_throw": seat is not None}
    view = view_of(game, [position])
    mask, points = game.mask(view)[0], game.box_scores(row(view, 0)).tolist()
    offers = {box: points[index] for index, box in enumerate(game.boxes) if mask[FIRST_RECORD + index]}
    makes_a_prize = any(points[index] for index, box in enumerate(game.rules.boxes * game.columns) if box.is_prize)
    return always | {
        **{key: position[key] for key in ("dice", "locked", "roll")},
        "served": game.served(row(view, 0)) and makes_a_prize and game.rules.served_points != game.rules.points,
        "offers": offers,
        "notes": _notes(game, view, offers),
        "can_throw": bool(mask[0]),
    }


def _bonuses(game: DiceGame, position: Data) -> dict[str, list[int | str]]:
    """For each bonus and seat: its points or, while the upper bonus is at stake, how far it has come, as in "41/63"."""
    if not game.has_bonuses:
        return {}
    view, goal = view_of(game, [position | {"seat": 0}]), game.rules.upper_bonus.at
    cards, rows = all_cards(view)[0], {}
    for column, paid in enumerate(upper_bonuses(game.card, cards).T.tolist()):
        for seat, entries in enumerate(by_column(game.card, cards)[:, column]):
            needed, open_faces, _ = standing(game.card, entries)
            if is_at_stake(needed, open_faces):
                paid[seat] = f"{goal - needed}/{goal}"
        rows[game.name_in("upper_bonus", column)] = paid
    extras = enumerate(extra_bonuses(view)[0].T.tolist())
    return rows | {game.name_in("extra_bonus", column): paid for column, paid in extras}


def _columns(game: DiceGame, position: Data) -> Data:
    """Each seat's "column_totals" and, where those are won apart, its "game_points" as they stand, and the ending."""
    if game.columns == 1:
        return {}
    by_seat = column_totals(game.cards, view_of(game, [position | {"seat": 0}]))
    if not game.stakes:
        return {"column_totals": by_seat[0].tolist()}
    points = game_points_of(game.cards, by_seat)[0].tolist()
    ending = "dice.won_game_points" if points.count(max(points)) == 1 else "dice.shared_game_points"
    at_the_end = {"ending": ending, "prompt": {"points": max(points)}} if position["seat"] is None else {}
    return {"column_totals": by_seat[0].tolist(), "game_points": points} | at_the_end


def _notes(game: DiceGame, view: View, offers: Data) -> list[str]:
    card, hand = game.card, hand_of(view["dice"][0])
    if not FIVE_EQUAL[hand]:
        return []
    summary = joint_summary(card, view["scorecard"][0])
    five_is_filled = not summary >> card["open_shift"] & card["five_box"]
    offered = (box for name, box in zip(game.boxes, game.rules.boxes * game.columns, strict=True) if name in offers)
    joker, only_faces = is_joker(card, summary, hand), all(box.face for box in offered)
    applies = (
        card["joker"] == FORCED_JOKER and five_is_filled and not joker,
        joker and not only_faces,
        joker and only_faces,
        extra_bonus(card, summary, hand),
        game.wins_at_once(view)[0],
    )
    return [note for note, it_does in zip(NOTES, applies, strict=True) if it_does]
