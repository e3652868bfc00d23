"""Reading what people type, forgiving case, accents, spacing and small slips."""

import difflib
import functools
import unicodedata
from collections.abc import Iterable

from agents.games.texts import LANGUAGES, Texts

_ALIKE, _CLEARLY_MORE = 0.8, 0.08


def folded(text: str) -> str:
    """The text in lower case, without accents or punctuation, and with single spaces between its words."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join("".join(c if c.isalnum() or c == "?" else " " for c in letters).split())


def nearest(typed: str, meanings: Iterable[tuple[str, str]]) -> str | None:
    """The meaning of the closest word among (word, meaning) pairs, or None if in doubt: a move cannot be undone."""
    typed, best = typed.replace(" ", ""), dict[str, float]()
    for word, meaning in meanings:
        word = folded(word).replace(" ", "")
        if word[:1] == typed[:1]:
            swapped = len(word) > 3 and sorted(word) == sorted(typed)
            likeness = max(difflib.SequenceMatcher(None, typed, word).ratio(), _ALIKE * swapped)
            best[meaning] = max(best.get(meaning, 0), likeness)
    first, second = [*sorted(best.values(), reverse=True), 0, 0][:2]
    return (
        max(best, key=best.__getitem__) if first == 1 or (first >= _ALIKE and first - second >= _CLEARLY_MORE) else None
    )


@functools.cache
def vocabulary(*meanings: str) -> list[tuple[str, str]]:
    """(word, meaning) pairs in every language, from the texts named `terminal.MEANING`."""
    return [
        (word, meaning)
        for text in map(Texts, LANGUAGES)
        for meaning in meanings
        for word in text(f"terminal.{meaning}").split()
    ]
