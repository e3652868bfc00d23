"""Today's code and the first release's, each to be run by this interpreter in a process of its own."""

import io
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

TODAY = Path(__file__).resolve().parents[1]
RELEASED_CONFIGS = TODAY / "agents/studies/format_1_bases"
_RELEASE = "cb41a3a"


def first_release() -> Path:
    """Its files, which are unpacked from Git's history once."""
    folder = TODAY / f"runs/.release-{_RELEASE}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=TODAY)
        folder.parent.mkdir(exist_ok=True)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(unfinished := tempfile.mkdtemp(prefix=".", dir=folder.parent), filter="data")
        Path(unfinished).rename(folder)
    return folder


def environment_for(version: Path) -> dict[str, str]:
    """Under it Python imports that version, whatever the current folder, and libraries start no threads unasked."""
    return os.environ | {"PYTHONPATH": str(version), "PYTHONSAFEPATH": "1", "OMP_NUM_THREADS": "1"}
