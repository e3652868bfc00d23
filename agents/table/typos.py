"""Reading what people type, forgiving case, accents, spacing and small slips."""

import difflib
import unicodedata
from collections.abc import Iterable


def folded(text: str) -> str:
    """Lower case, without accents, and with words apart by single spaces."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join("".join(c if c.isalnum() or c == "?" else " " for c in letters).split())


def nearest(typed: str, meanings: Iterable[tuple[str, str]]) -> str | None:
    """What a word means, among (word, meaning) pairs, if a typo leaves no doubt of it."""
    best: dict[str, float] = {}
    for word, meaning in meanings:
        likeness = difflib.SequenceMatcher(None, typed.replace(" ", ""), folded(word).replace(" ", "")).ratio()
        best[meaning] = max(best.get(meaning, 0), likeness)
    first, second = [*sorted(best.values(), reverse=True), 0][:2]
    return max(best, key=best.__getitem__) if first == 1 or (first >= 0.72 and first - second >= 0.08) else None
