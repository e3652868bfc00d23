"""The table's words, in each language. The page and the terminal read the same files."""

import functools
import json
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

    def __contains__(self, key: str) -> bool:
        return key in self._texts
