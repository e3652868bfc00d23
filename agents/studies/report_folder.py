"""Putting a report into a folder, where it replaces an earlier report and nothing else."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from agents.system.files import make_folder, require_replaceable, write_atomically, writing_to

PAGE, TITLE = "report.md", "# Runs compared"
_LIST = ".report.json"  # For each file of the report, the digests that it may have.


def write_report(out: Path, files: Mapping[str, bytes]) -> None:
    """Write the files by their names. If one would replace a file of the user's, nothing is changed."""
    with writing_to(make_folder(out)):
        earlier = _earlier_files(out)
        for name in files:
            require_replaceable(out / name, "unedited part of a report", lambda path: path.name in earlier)
        new = {name: _digest(data) for name, data in files.items()}
        # Listed first, so that after a kill both the old files and the new are known for ours.
        _write_list(out, earlier, new)
        for name in sorted(files, key=lambda name: name == PAGE):
            write_atomically(out / name, files[name])
        for name in earlier.keys() - files.keys():
            (out / name).unlink()
        _write_list(out, new)


def _earlier_files(out: Path) -> dict[str, str]:
    """The digests of the files that a report has written there, and that nobody has changed since."""
    try:
        listed = dict(json.loads((out / _LIST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {path.name: _digest(path.read_bytes()) for path in _of_an_unlisted_report(out)}
    found = {path.name: _digest(path.read_bytes()) for path in out.iterdir() if path.name in listed and path.is_file()}
    return {name: digest for name, digest in found.items() if digest in listed[name]}


def _of_an_unlisted_report(out: Path) -> list[Path]:
    """Earlier releases kept no list. Their page names its pictures, and their sheets begin alike."""
    page = (out / PAGE).read_bytes() if (out / PAGE).is_file() else b""
    if not page.startswith(TITLE.encode()):
        return []
    pictures = [out / name.decode() for name in re.findall(rb"\]\((curves-\d+\.png)\)", page)]
    sheets = [out / f"{name}.csv" for name in ("results", "runs", "curves")]
    ours = [sheet for sheet in sheets if sheet.is_file() and sheet.read_bytes().startswith("\ufeffgame,".encode())]
    return [out / PAGE, *filter(Path.is_file, pictures), *ours]


def _write_list(out: Path, *versions: Mapping[str, str]) -> None:
    names = sorted(set().union(*versions))
    write_atomically(out / _LIST, json.dumps({name: [one[name] for one in versions if name in one] for name in names}))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
