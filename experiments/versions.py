"""Today's code and that of a release, each to be run by this interpreter in a process of its own."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

TODAY = Path(__file__).resolve().parents[1]
RELEASED_CONFIGS = TODAY / "agents/studies/format_1_bases"
_COMMITS = {"1.0": "cb41a3a", "1.1": "b197023"}


def release(version: str) -> Path:
    """Its files, which are unpacked from Git's history once."""
    folder = TODAY / f"runs/.release-{_COMMITS[version]}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", _COMMITS[version]], cwd=TODAY)
        folder.parent.mkdir(exist_ok=True)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(unfinished := tempfile.mkdtemp(prefix=".", dir=folder.parent), filter="data")
        Path(unfinished).rename(folder)
    return folder


def environment_for(version: Path) -> dict[str, str]:
    """Under it Python imports that version, whatever the current folder, and libraries start no threads unasked."""
    paths = os.pathsep.join(filter(None, [str(version), os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": paths, "PYTHONSAFEPATH": "1", "OMP_NUM_THREADS": "1"}


def worker(version: Path, script: str, *words: str) -> subprocess.Popen[str]:
    """One of today's scripts, running on that version's code."""
    command = [sys.executable, str(Path(__file__).parent / f"{script}.py"), *words]
    return subprocess.Popen(
        command, env=environment_for(version), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def ask(process: subprocess.Popen[str], *settings: object) -> float:
    assert process.stdin and process.stdout
    print(json.dumps(settings), file=process.stdin, flush=True)
    return float(process.stdout.readline())
