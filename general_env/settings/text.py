"""From a path to a file's text, whatever editor saved it and whatever that editor left in it."""

import os
import re
import warnings
from pathlib import Path

import chardet

from general_env.errors import Notice, UserError, quoted

MAX_FILE_BYTES = 256 * 1024

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
_REMARK = re.compile(r"(?<!\S)[#;].*")  # A comment, in YAML or in another program's map.
_FOREIGN_WORD = re.compile(r"\w{0,30}[^\x00-\x7f\s][\w\x80-\xff]{0,30}")
_QUOTED = r"""(?<![^\s\[{,:])("(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*')"""
_COMMENT = r"^[^\S\n]*(?:#|//(?!\S)).*|(?<!\S)#.*"
_TAB_INDENT = r"^(?=[^\S\n]*[^\s{])[^\S\n]*\t"  # Kept for the parser to refuse: nobody can tell how deep it is.
_PARTS = re.compile(rf"{_QUOTED}(?:(\s+):)?|({_COMMENT})|({_TAB_INDENT})|[\t\u00a0\u2007\u202f\u3000]", re.MULTILINE)


def user_path(path: str | os.PathLike[str], base: Path | None = None) -> Path:
    """A path as typed: `~` is the home folder, and a relative one starts from `base`."""
    typed = os.fspath(path)
    if not typed or "\0" in typed or len(typed) > 4096:
        raise UserError(f"{typed[:60]!r} cannot be a path")
    return (base or Path()) / os.path.expanduser(typed)


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open("rb") as file:
            text, notices = text_in(file.read(most_bytes + 1), path, most_bytes)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=1)
    return text


def text_in(data: bytes, path: Path, most_bytes: int = MAX_FILE_BYTES) -> tuple[str, list[str]]:
    """The text in a file's bytes, and a notice if its encoding was a guess. The path serves only to name the file."""
    try:
        if len(data) > most_bytes:
            raise UserError(f"{path} is larger than the limit of {most_bytes // 1024} KiB")
        found = chardet.detect(data.rstrip(b"\x1a"), include_encodings=_ENCODINGS, max_bytes=most_bytes)
        text = data.decode(encoding := found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not a text file in a known encoding: save it as UTF-8") from None
    if "\0" in text:
        raise UserError(f"{path} is not a text file")
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    if encoding.lower().startswith("utf") or not (word := _FOREIGN_WORD.search(_REMARK.sub("", text))):
        return text, []
    guess = f"{path} is not UTF-8, so it is read as Windows-1252, which gives {quoted(word[0])}"
    return text, [f"{guess}. If that is wrong, save it as UTF-8"]


def tidy(text: str) -> str:
    """The YAML text with plain spaces for odd ones and `#` for `//`. Quoted text and line numbers do not change."""

    def mend(part: re.Match[str]) -> str:
        in_quotes, before_colon, comment, tab_indent = part.groups()
        if before_colon:  # JSON allows a line break there, and YAML does not.
            return f"{in_quotes}: {tidy(before_colon)}"
        if comment:
            return "".join(letter if letter.isprintable() else " " for letter in re.sub(r"^\s*//", "#", comment))
        return in_quotes or tab_indent or " "

    return _PARTS.sub(mend, text)
