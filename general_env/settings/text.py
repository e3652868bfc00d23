"""From a path to a file's text, whatever editor saved it."""

import codecs
import os
import re
from pathlib import Path

from general_env.errors import UserError

MAX_FILE_BYTES = 256 * 1024

# UTF-32's marks come first, since one of them starts with one of UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def user_path(path: str | os.PathLike[str], base: Path | None = None) -> Path:
    """A path as typed: `~` is the home folder, and a relative one starts from `base`."""
    typed = os.fspath(path)
    if not typed or "\0" in typed or len(typed) > 4096:
        raise UserError(f"{typed[:60]!r} cannot be a path")
    return (base or Path()) / os.path.expanduser(typed)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    text = _decode(data)
    if "\0" in text:
        raise UserError(f"{path} is not a text file")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if b"\0" in data:  # UTF-16 without a mark: its plain letters each have a zero byte.
        return data.decode("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be", "replace")
    # Line by line, since a line may have been pasted in from a file with another encoding.
    return "".join(map(_decode_line, data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")
