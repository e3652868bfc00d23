"""A segment is a run's training up to some step, in whichever process or machine is free.

Resuming is exact, so a run in several segments ends as it would in one.
"""

import contextlib
import copy
import io
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.runs.code_records import CodeRecords
from agents.runs.folder import CONFIG, RunFolder
from agents.system.errors import Interrupted, RunError
from agents.system.user_code import UserCode
from agents.training.plan import Plan, plan_from, plan_resumed_run
from general_env.settings.document import Document
from general_env.settings.idle import as_stored
from general_env.settings.parsing import Line

Files = dict[str, bytes]  # A folder's contents, by relative path.


@dataclass(frozen=True)
class Recipe:
    """All that starting a run needs, on a machine that shares no disk with this one."""

    config: dict[str, Any]
    stakes: bool | None
    files: Files  # The copies of the runs that the config names.
    code: CodeRecords  # Taken here, since a worker has no source of the parts that a script or a notebook registered.


def recipe_of(plan: Plan) -> Recipe:
    with tempfile.TemporaryDirectory() as folder:
        plan.write_to(RunFolder(Path(folder)))
        return Recipe(plan.config.as_data(), plan.config.env.stakes, read_files(Path(folder)), plan.code)


def has_begun(folder: Path) -> bool:
    return any(folder.glob("[!.]*"))


def train_segment(code: UserCode, recipe: Recipe, folder: Path, until: int, may_use_gpus: bool = True) -> None:
    from agents.training.launch import resume_run, start_run  # Only in the worker, since they import torch.

    with contextlib.redirect_stderr(io.StringIO()), tempfile.TemporaryDirectory() as scratch:
        code.run()
        if has_begun(folder):
            run = RunFolder(folder)
            with run.locked():
                plan = replace(plan_resumed_run(run), code=recipe.code, may_use_gpus=may_use_gpus)
                plan.require_room()
                resume_run(plan, run, until)
        else:
            write_files(Path(scratch), recipe.files)
            document = Document(copy.deepcopy(recipe.config), {(): Line(Path(scratch, CONFIG))})
            with as_stored():  # The study has checked it.
                plan = plan_from(document, stakes=recipe.stakes)
            plan.require_room()
            start_run(replace(plan, code=recipe.code, may_use_gpus=may_use_gpus), folder, until)


def train_segment_elsewhere(code: UserCode, recipe: Recipe, so_far: Files, until: int) -> Files | str:
    """The run's folder after the segment, or as far as it came before a signal, or else the cause of its failure."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        write_files(folder, so_far)
        try:
            with contextlib.suppress(Interrupted):  # Ray would take it for a cancelled task, and never try again.
                train_segment(code, recipe, folder, until, may_use_gpus=False)  # Ray has reserved none.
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
