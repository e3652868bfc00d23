"""The table's words, in each language. The page and the terminal read the same files."""

import functools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

LANGUAGE_FILES = Path(__file__).parent / "languages"
LANGUAGES = ("en", "de", "es")


@functools.cache
def _read(language: str) -> dict[str, str]:
    return json.loads((LANGUAGE_FILES / f"{language}.json").read_text(encoding="utf-8"))


class Texts:
    def __init__(self, language: str) -> None:
        self.language = language
        self._texts = _read(language)

    def __call__(self, key: str, **values: object) -> str:
        return self._texts[key].format(**values)

    def number(self, value: float) -> str:
        """To one decimal."""
        return f"{value:.1f}".replace(".", self("terminal.decimal"))

    def either(self, words: Sequence[str]) -> str:
        """As in "a, b or c"."""
        return self("needs.or").join(filter(None, (", ".join(words[:-1]), words[-1])))

    def items(self) -> Iterable[tuple[str, str]]:
        return self._texts.items()

    def __contains__(self, key: str) -> bool:
        return key in self._texts
