"""Maps made from a seed. A name such as `generated-30-7` stands for the same map in every release.

Continents grow on a lattice of hexagons. Most neighbours within one share a border, but two continents share only a
pass or two, or a route across the sea. All chance comes from `random()`, whose sequence Python promises to keep.
"""

import functools
import itertools
import math
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from general_env.errors import UserError
from general_env.games.conquest.map_file import LargeMap

FEWEST_GENERATED = 4
_STEPS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
_INNER_BORDERS, _SECOND_PASSES, _SEA_ROUTES = 0.8, 0.5, 0.4  # The chance of each that could be.
_SYLLABLES = (
    "al ar bel bor cal dor el es fal gar hel is kar lin mar mor nar or pel ran sal sol tar tor ul val ves yor zan zel",
    "a an en eth i ir o on u ur",
    "da dal dor ia ka la mar mir na nia ra ria rin sa ta th via wyn",
)

Cell = tuple[int, int]
Item = TypeVar("Item")


def generated_name(given: str) -> str | None:
    """The name in its one spelling, or None if it is not meant as a generated map's."""
    if not re.fullmatch(r"generated[-\d]*", given):
        return None
    parts, most = re.fullmatch(r"generated-(\d{1,9})-(\d{1,9})", given), LargeMap.most_territories
    if not parts or not FEWEST_GENERATED <= int(parts[1]) <= most:
        sizes = f"{FEWEST_GENERATED} to {most} territories"
        raise UserError(f"a generated map is named generated-TERRITORIES-SEED, with {sizes}")
    return f"generated-{int(parts[1])}-{int(parts[2])}"


@functools.lru_cache(maxsize=64)
def generated_map(name: str) -> LargeMap:
    size, seed = map(int, name.split("-")[1:])
    rng = random.Random(1000 * seed + size)
    home = _grow(size, rng)
    borders, cells = _borders(home, rng), list(home)
    names = _names(size + max(home.values()) + 1, rng)
    territories: dict[str, Any] = {}
    for cell, own in zip(cells, names, strict=False):
        at = [round(10 * centre + 3 * (rng.random() - 0.5), 1) for centre in _centre(cell)]
        later = [names[cells.index(other)] for first, other in borders if first == cell]
        territories[own] = {"at": at, "continent": names[size + home[cell]], "borders": later}
    bonuses = {own: _bonus(continent, home, borders, rng) for continent, own in enumerate(names[size:])}
    return LargeMap.model_validate({"continents": bonuses, "territories": territories})


def _grow(size: int, rng: random.Random) -> dict[Cell, int]:
    """Each cell's continent. A continent starts on the coast of those before it, and grows away from them."""
    count = max(2, round(math.sqrt(size) * (0.75 + 0.5 * rng.random())))
    weights, sizes = [0.4 + rng.random() for _ in range(count)], [2] * count
    for _ in range(size - 2 * count):
        sizes[min(range(count), key=lambda continent: sizes[continent] / weights[continent])] += 1
    home: dict[Cell, int] = {}
    for continent, wanted in enumerate(sizes):
        own: list[Cell] = []
        while len(own) < wanted:
            if own and (coast := _coast(own, home)):
                kin = {cell: [home[other] == continent for other in _around(cell) if other in home] for cell in coast}
                cell = max(coast, key=lambda cell: 1.6 * sum(kin[cell]) - 0.6 * len(kin[cell]) + 2.5 * rng.random())
            else:  # A world that is wider than it is high suits a screen.
                coast = _coast(home, home) or [(0, 0)]
                cell = min(coast, key=lambda cell: math.hypot(0.6 * _centre(cell)[0], _centre(cell)[1]) + rng.random())
            home[cell] = continent
            own.append(cell)
    return home


def _borders(home: dict[Cell, int], rng: random.Random) -> list[tuple[Cell, Cell]]:
    touching = _shuffled([(cell, other) for cell in home for other in _around(cell)[:3] if other in home], rng)
    part, borders, passes = {cell: cell for cell in home}, [], list[set[int]]()
    for first, second in sorted(touching, key=lambda pair: home[pair[0]] != home[pair[1]]):
        sides = {home[first], home[second]}
        chance = _INNER_BORDERS if len(sides) == 1 else (0.6, _SECOND_PASSES / 2, 0)[min(passes.count(sides), 2)]
        if part[first] != part[second] or rng.random() < chance:  # A border that joins two parts is always kept.
            joined, kept = part[first], part[second]
            part = {cell: kept if own == joined else own for cell, own in part.items()}
            borders.append((first, second))
            passes += [sides] * (len(sides) == 2)
    shore = [cell for cell in home if sum(other not in home for other in _around(cell)) >= 2]
    for first, second in _shuffled(itertools.combinations(shore, 2), rng):
        sides, middle = {home[first], home[second]}, ((first[0] + second[0]) // 2, (first[1] + second[1]) // 2)
        across = 1.5 < math.dist(_centre(first), _centre(second)) < 2.9 and middle not in home
        if across and len(sides) == 2 and sides not in passes:
            borders += [(first, second)] * (rng.random() < _SEA_ROUTES)
            passes.append(sides)
    return borders


def _bonus(continent: int, home: dict[Cell, int], borders: list[tuple[Cell, Cell]], rng: random.Random) -> int:
    """It grows with the territories to take, and with those to guard."""
    gates = {cell for pair in borders if home[pair[0]] != home[pair[1]] for cell in pair if home[cell] == continent}
    size = list(home.values()).count(continent)
    return max(1, round((size / 3 + len(gates) / 2 - 0.5) * (0.75 + 0.5 * rng.random())))


def _names(count: int, rng: random.Random) -> list[str]:
    names: dict[str, None] = {}
    while len(names) < count:
        first, middle, last = (_shuffled(syllables.split(), rng)[0] for syllables in _SYLLABLES)
        names[(first + middle + last).capitalize()] = None
    return list(names)


def _coast(cells: Iterable[Cell], land: dict[Cell, int]) -> list[Cell]:
    return sorted({other for cell in cells for other in _around(cell) if other not in land})


def _around(cell: Cell) -> Sequence[Cell]:
    return [(cell[0] + right, cell[1] + down) for right, down in _STEPS]


def _centre(cell: Cell) -> tuple[float, float]:
    return cell[0] + cell[1] / 2, cell[1] * math.sqrt(3) / 2


def _shuffled(items: Iterable[Item], rng: random.Random) -> list[Item]:
    return sorted(items, key=lambda _: rng.random())
