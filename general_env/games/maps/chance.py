"""The `chance` record: the compiled rules' random generator, and their log of the events that all players saw."""

from typing import Any

import numpy as np

from general_env.compiling import compiled
from general_env.draws import Source, raw_bits, source_of

Record = Any  # One row of a structured array, as compiled code sees it.

_EVENTS_KEPT = 64
_CHANCE = np.dtype([("seed", np.uint64), ("noted", np.int64), ("events", np.int32, (_EVENTS_KEPT, 8))])


def new_chance(rng: np.random.Generator) -> np.ndarray:
    """A seeded `chance` record, in an array of one."""
    return chance_from(source_of(rng))


@compiled
def chance_from(source: Source) -> np.ndarray:
    chances = np.empty(1, _CHANCE)
    chances[0].seed, chances[0].noted = raw_bits(source), 0
    return chances


@compiled
def below(chance: Record, count: int) -> int:
    """A whole number from 0 to `count` - 1, by SplitMix64."""
    chance.seed += np.uint64(0x9E3779B97F4A7C15)
    bits = chance.seed
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) % np.uint64(count)))


@compiled
def note(chance: Record, kind: int, seat: int, details: tuple[int, ...]) -> None:
    """Log an event. Only the newest are kept, so a very long battle loses its beginning."""
    event = chance.events[chance.noted % _EVENTS_KEPT]
    event[0], event[1] = kind, seat
    for index in range(len(details)):
        event[2 + index] = details[index]
    chance.noted += 1


def noted(chance: np.ndarray) -> list[list[int]]:
    """Each event's kind, seat and details, in order."""
    count = int(chance["noted"][0])
    return chance["events"][0, np.arange(max(count - _EVENTS_KEPT, 0), count) % _EVENTS_KEPT].tolist()
