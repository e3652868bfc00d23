"""A run folder in a zip file. Only what playing needs is unpacked, into a folder that ends with the process."""

import functools
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from agents.config.reading import CONFIG, SUMMARY
from agents.runs.folder import MODEL
from general_env.errors import UserError

_LARGEST = 10**9  # Bytes, unpacked.
_folders: list[tempfile.TemporaryDirectory[str]] = []


def unzipped_run(path: Path) -> Path:
    """The folder has the zip's name, which messages then show."""
    try:
        return _unzipped(path.resolve(), path.stat().st_mtime_ns)
    except (OSError, EOFError, RuntimeError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{path} cannot be unpacked: {error}") from None


@functools.cache
def _unzipped(path: Path, changed_at: int) -> Path:
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(info.filename.replace("\\", "/")): info for info in archive.infolist()}
        run = _run_among(list(members), path)
        needed = {name: members[run / name] for name in (SUMMARY, CONFIG, MODEL) if run / name in members}
        if sum(info.file_size for info in needed.values()) > _LARGEST:
            raise UserError(f"the run in {path} is larger than {_LARGEST / 1e9:.0f} GB")
        _folders.append(tempfile.TemporaryDirectory())
        (folder := Path(_folders[-1].name, path.name)).mkdir()
        for name, info in needed.items():
            with archive.open(info) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
    return folder


def _run_among(members: list[PurePosixPath], path: Path) -> PurePosixPath:
    """The only run, not counting those that it holds, such as its opponent."""
    runs = {member.parent for member in members if member.name == SUMMARY}
    outermost = [run for run in runs if runs.isdisjoint(run.parents)]
    if len(outermost) == 1:
        return outermost[0]
    if PurePosixPath("policy.pth") in members:
        raise UserError(f"to load a Stable-Baselines3 model, which runs the code in it, write sb3:{path.name}")
    raise UserError(f"{path.name} must hold one run folder, with its {SUMMARY}, and holds {len(outermost)}")
