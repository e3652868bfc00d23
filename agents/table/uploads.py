"""A rules file that someone brings to the table, laid over the card that they have selected."""

from collections.abc import Mapping
from typing import Any

from agents.games.adapter import Data
from general_env.game import Game
from general_env.games.dice.game import DiceGame
from general_env.games.dice.patterns import PATTERNS
from general_env.games.dice.rules import by_box
from general_env.settings.document import Document

_OF_THE_BOXES = ("boxes", "points", "served_points", "straights", "five_counts_as")


def over_selected(selected: Game, file: Document) -> Document:
    """The file's rules, with the selected card's wherever it is silent. A file with boxes brings their points too."""
    if not isinstance(selected, DiceGame):
        return file
    own, standard = (rules.model_dump(mode="json") for rules in (selected.rules, selected.rules_type()))  # type: ignore[call-arg]
    below = {key: value for key, value in own.items() if value != standard[key]}
    if "boxes" in file.data:
        below = {key: value for key, value in below.items() if key not in _OF_THE_BOXES}
    elif "served_points" in below:  # Those that only follow from the plain points are to follow the file's.
        points, bonuses = by_box(selected.rules.points), {box.name: box.served_bonus for box in selected.rules.boxes}
        below["served_points"] = {
            box: it for box, it in own["served_points"].items() if it != points[box] + bonuses[box]
        }
    return Document(_merged(below, _with_titles(file.data)), file.lines, file.notices)


def _merged(below: Data, above: Data) -> Data:
    sections = (key for key in above if isinstance(above[key], Mapping) and isinstance(below.get(key), Mapping))
    return below | above | {key: below[key] | above[key] for key in sections}


def _with_titles(rules: Data) -> Data:
    """A box's name loses its capitals, so one of the user's own is also given as its title, as it was typed."""

    def titled(box: Any) -> Any:
        name = box.get("name") if isinstance(box, Mapping) else None
        has_capitals = isinstance(name, str) and name[1:] != name[1:].lower()
        is_own = has_capitals and "_".join(str(name).lower().split()) not in PATTERNS
        return {"title": " ".join(str(name).replace("_", " ").split()), **box} if is_own else box

    return rules | {"boxes": list(map(titled, rules["boxes"]))} if isinstance(rules.get("boxes"), list) else rules
