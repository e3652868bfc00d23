"""A card in words, for the page and the terminal alike: the titles of its rows, and its rules."""

from agents.games.texts import Texts
from general_env.games.dice.actions import FACE_BOXES
from general_env.games.dice.boxes import Box
from general_env.games.dice.card import sets_that_meet
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import by_box


def card_rows(game: DiceGame) -> list[str]:
    """A column's boxes, with the upper bonus after the last face box, and the extra bonus at the end."""
    rows = [*(box.name for box in game.rules.boxes), *["extra_bonus"] * bool(game.rules.extra_bonus)]
    if game.rules.upper_bonus.points:
        rows.insert(1 + max(index for index, box in enumerate(game.rules.boxes) if box.face), "upper_bonus")
    return rows


def row_titles(game: DiceGame, text: Texts) -> dict[str, str]:
    """A row has the title that its rules give it, or else its card's word for it, the usual word, or its name."""

    def title(row: str) -> str:
        card = (
            game.rules.standard_card if row in FACE_BOXES else game.card_name
        )  # The faces are those of the id's dice.
        keys = (key for key in (f"box.{card}.{row}", f"box.{row}") if key in text)
        return next(map(text, keys), row.replace("_", " ").capitalize())

    given = {box.name: box.title for box in game.rules.boxes}
    return {row: given.get(row) or title(row) for row in card_rows(game)}


def box_titles(game: DiceGame, text: Texts) -> dict[str, str]:
    """For each box of every column."""
    rows = row_titles(game, text)
    if game.columns == 1:
        return {box: rows[box] for box in game.boxes}
    return {
        game.name_in(box.name, column): text("dice.in_column", box=rows[box.name], number=column + 1)
        for column in range(game.columns)
        for box in game.rules.boxes
    }


def column_heading(game: DiceGame, number: int) -> str:
    """Signs that need no language, for its multiplier or its game points, and for its order."""
    column = game.rules.columns[number]
    multiplier = f"\u00d7{column.multiplier}" if max(game.multipliers) > 1 else ""
    worth = f"{column.game_points}★" if game.stakes else multiplier
    return worth + {"any": "", "down": "↓", "up": "↑"}[column.order] or str(number + 1)


def _column_lines(game: DiceGame, text: Texts) -> list[str]:
    rules, lines = game.rules, [text("rules.columns", count=game.columns)] * (game.columns > 1)
    for number, column in enumerate(rules.columns, start=1):
        if column.multiplier > 1:
            lines.append(text("rules.multiplier", number=number, multiplier=column.multiplier))
        if column.order != "any":
            lines.append(text(f"rules.order.{column.order}", number=number))
    if not game.stakes:
        return lines
    lines.append(text("rules.won_by_columns", points=", ".join(str(column.game_points) for column in rules.columns)))
    return lines + [text("rules.sweep_bonus", points=rules.sweep_bonus)] * bool(rules.sweep_bonus)


def rules_lines(game: DiceGame, text: Texts) -> list[str]:
    rules, titles = game.rules, row_titles(game, text)
    turn = text("rules.turn", rolls=rules.rolls)
    lines = [turn if game.stakes else f"{turn} {text('rules.won_by_total')}", *_column_lines(game, text)]
    if any(box.face for box in rules.boxes):
        lines.append(text("rules.faces"))
    if rules.upper_bonus.points:
        lines.append(text("rules.upper_bonus", **dict(rules.upper_bonus)))
    lines += [
        f"{titles[box.name]}: {_needs(game, box, text)}. {_pays(game, box, text)}"
        for box in rules.boxes
        if not box.face
    ]
    if rules.served_points != rules.points:
        lines.append(text(f"rules.served.{rules.served}"))
    if counted := [box for box in rules.boxes if box.needs in ("four_of_a_kind", "full_house")]:
        also = ", ".join(titles[box.name] for box in counted if box.needs in rules.five_counts_as)
        lines.append(text("rules.five", boxes=also) if also else text("rules.five_alone"))
    in_force = {
        "rules.extra_bonus": rules.extra_bonus,
        "rules.joker": rules.joker != "none",
        "rules.joker.forced": rules.joker == "forced",
        "rules.in_every_column": game.columns > 1 and (rules.extra_bonus or rules.joker != "none"),
        "rules.served_five_wins": game.can_end_early,
    }
    return lines + [five_in_words(game, key, text) for key, applies in in_force.items() if applies]


def five_in_words(game: DiceGame, key: str, text: Texts) -> str:
    """A text about five equal dice, which may name their box and the extra bonus."""
    titles = row_titles(game, text)
    five = next((titles[box.name] for box in game.rules.boxes if box.needs == "five_of_a_kind"), "")
    return text(key, five=five, points=game.rules.extra_bonus)


def _needs(game: DiceGame, box: Box, text: Texts) -> str:
    if f"needs.{box.needs}" in text:
        return five_in_words(game, f"needs.{box.needs}", text)
    sets = (game.show_faces(dice).replace(" ", "-") for dice in sets_that_meet(game.rules, box))
    return text("needs.or").join(sets) or text("needs.impossible")


def _pays(game: DiceGame, box: Box, text: Texts) -> str:
    if not box.is_prize:
        dice = text(f"pays.{'all_dice' if box.needs == 'chance' else box.scores}")
        return f"{dice} {text('pays.plus', points=box.plus)}" if box.plus else dice
    plain, served = (by_box(points)[box.name] for points in (game.rules.points, game.rules.served_points))
    return text("pays.points" if served == plain else "pays.served", points=plain, served=served)
