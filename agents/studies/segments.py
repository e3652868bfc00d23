"""A segment is a run's training up to some step, in whichever process or machine is free.

Resuming is exact, so a run in several segments ends as it would in one.
"""

import contextlib
import io
import tempfile
from pathlib import Path

from agents.runs.custom_code import CustomCode
from agents.runs.folder import CONFIG, RunFolder
from agents.system.errors import Interrupted, RunError
from agents.system.user_code import UserCode
from agents.training.plan import Plan, plan_new_run, plan_resumed_run

Files = dict[str, bytes]  # A folder's contents, by relative path.


def recipe_of(plan: Plan) -> Files:
    """All that starting the run needs, on a machine that shares no disk with this one."""
    with tempfile.TemporaryDirectory() as folder:
        plan.write_to(RunFolder(Path(folder)))
        return read_files(Path(folder))


def has_begun(folder: Path) -> bool:
    return any(folder.glob("[!.]*"))


def train_segment(code: UserCode, recipe: Files, folder: Path, until: int) -> None:
    from agents.training.launch import resume_run, start_run  # Only in the worker, since they import torch.

    with contextlib.redirect_stderr(io.StringIO()), tempfile.TemporaryDirectory() as scratch:
        code.run()
        if has_begun(folder):
            run = RunFolder(folder)
            with run.locked():
                resume_run(plan_resumed_run(run, (), CustomCode()), run, until)
        else:
            write_files(Path(scratch), recipe)
            start_run(plan_new_run(Path(scratch, CONFIG), (), CustomCode()), folder, until)


def train_segment_elsewhere(code: UserCode, recipe: Files, so_far: Files, until: int) -> Files | str:
    """The run's folder after the segment, or as far as it came before a signal, or else the cause of its failure."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        write_files(folder, so_far)
        try:
            with contextlib.suppress(Interrupted):  # Ray would take it for a cancelled task, and never try again.
                train_segment(code, recipe, folder, until)
        except (ValueError, RunError) as error:
            return str(error)
        return read_files(folder)


def read_files(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
