"""Writing a file so that a kill or a full disk leaves either the old one or the new, never a part."""

from pathlib import Path

from boltons.fileutils import atomic_save

from general_env.errors import UserError


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make the folder {path}: {error.strerror}") from None
    return path


def write_atomically(path: Path, *contents: bytes | memoryview | str) -> None:
    """Replace a file all at once. The caller holds the folder's lock, so the temporary name is its own."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with atomic_save(path, part_file=partial.name, overwrite_part=True) as file:
            file.writelines(part.encode() if isinstance(part, str) else part for part in contents)
    finally:
        partial.unlink(missing_ok=True)  # A full disk makes boltons leave it.


def remove_partial_files(folder: Path) -> None:
    for path in folder.glob(".*.partial"):
        path.unlink(missing_ok=True)
