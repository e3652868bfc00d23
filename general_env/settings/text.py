"""From a path to a file's text, whatever editor saved it and whatever that editor left in it."""

import os
import re
from pathlib import Path

import chardet

from general_env.errors import UserError

MAX_FILE_BYTES = 256 * 1024

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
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


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return text_in(file.read(MAX_FILE_BYTES + 1), path)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def text_in(data: bytes, path: Path) -> str:
    """The text in a file's bytes. The path serves only to name it in errors."""
    try:
        if len(data) > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
        found = chardet.detect(data.rstrip(b"\x1a"), include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not a text file in a known encoding: save it as UTF-8") from None
    if "\0" in text:
        raise UserError(f"{path} is not a text file")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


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
