"""A run on disk. docs/runs.md describes the format."""

import contextlib
import functools
import importlib.metadata
import itertools
import json
import os
import platform
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from agents.config.reading import CONFIG, SUMMARY
from agents.config.resolving import resolve
from agents.config.schema import Config
from agents.config.writing import as_yaml
from agents.runs.archives import Damaged, digest_of, read_archive, write_archive
from agents.runs.code_records import require_registered
from agents.runs.recorded_settings import checked_document
from agents.runs.summary import read_summary
from agents.runs.upgrades import FORMAT, require_known_format
from agents.runs.upgrades.format_2 import with_todays_names
from agents.system.console import notice
from agents.system.errors import RunError
from agents.system.files import make_folder, remove_partial_files, write_atomically, writing_to
from agents.system.locks import Lock
from general_env.errors import UserError
from general_env.game import Game
from general_env.settings.document import Document

MODEL, CHECKPOINTS = "model.safetensors", "checkpoints"
METRICS, EVENTS, BASELINES = "metrics.jsonl", "events.out.tfevents.", "baselines"
_CONTENTS = (CONFIG, MODEL, METRICS, CHECKPOINTS, BASELINES, "opponent", "init_from")
_LIBRARIES = ("general-rl", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "numpy", "numba")


class RunFolder:
    """Reads and writes the files of one run. A damaged file is named, and a sound one stands in where there is one."""

    def __init__(self, path: Path, step: int | None = None) -> None:
        """With a `step`, the run's weights are those of that checkpoint."""
        self.path, self.step = path, step
        self._told: set[str] = set()
        self._lock: Lock | None = None

    def __str__(self) -> str:
        return str(self.path) if self.step is None else f"{self.path}@{self.step}"

    def summary(self) -> dict[str, Any]:
        """The run's summary.json. Read it first, since it holds the folder's format."""
        path = self.path / SUMMARY
        if not os.path.isfile(path):
            cause = f"it has no {SUMMARY}" if os.path.isdir(self.path) else "there is no such folder"
            cause += ". Name the Python file in it instead" * any(self.path.glob("*.py"))
            cause = "it is a file" if os.path.isfile(self.path) else cause
            raise UserError(f"{self} is not a run folder: {cause}")
        return read_summary(path)

    def steps_done(self) -> int:
        """The step of the newest sound weights, whatever the summary claims."""
        claimed = self.summary()["steps"]
        try:
            read_archive(self.path / MODEL)
        except Damaged as damage:
            return self._stand_in_for_model(damage)["steps"]
        ahead = self.checkpoints()[-1:] > [self._checkpoint_path(claimed)]  # A kill came before the summary.
        return max(claimed, checkpoint["steps"]) if ahead and (checkpoint := self.newest_checkpoint()) else claimed

    def has_reached(self, step: int) -> bool:
        """Whether there are sound weights of this step or a later one, and the summary has their results."""
        summary = self.summary()
        return self.steps_done() >= summary["steps"] >= step and not summary.get("evaluation_pending")

    def needs_no_training(self, step: int) -> bool:
        """Whether it has reached this step, or one of its own callbacks has ended it before."""
        summary = self.summary()
        return self.has_reached(min(step, summary["steps"]) if summary.get("stopped_by_callback") else step)

    def document(self) -> Document:
        """The run's settings: its config.yaml, checked against the summary's record."""
        if "algo" not in (summary := self.summary()):
            raise UserError(f"{self} holds the log of another training loop, and no agent")
        require_registered(summary, self, ("algo", "game"))
        document = checked_document(self.path / CONFIG, summary, self.path / SUMMARY, self._tell)
        document.put(("env", "stakes"), summary.get("stakes", False), {})  # Earlier releases rewarded only the win.
        return document

    def config(self) -> Config:
        return resolve(self.document())

    def weights(self) -> dict[str, Any]:
        """The arrays that the agent plays with, by name."""
        return with_todays_names(self._stored_weights())

    def _stored_weights(self) -> dict[str, Any]:
        try:
            if self.step is None:
                return read_archive(self.path / MODEL)
            checkpoint = read_archive(path := self._checkpoint_path(self.step))
            require_known_format(checkpoint.get("format", 1), path)
            return playing_weights(checkpoint["policy"])
        except Damaged as damage:
            if self.step is not None:
                raise UserError(f"the checkpoint of {self} is damaged ({damage})") from None
            return playing_weights(self._stand_in_for_model(damage)["policy"])

    def lineage(self) -> list[str]:
        """A digest of the weights, and for a shipped agent then those of the earlier ones that it replaces."""
        return [digest_of({}, self.weights()), *self.summary().get("replaces", ())]

    def checkpoints(self) -> list[Path]:
        """The checkpoint files, oldest first."""
        return sorted((self.path / CHECKPOINTS).glob("step-" + "[0-9]" * 12 + ".safetensors"))

    def kept_steps(self) -> list[int]:
        return [int(path.stem.removeprefix("step-")) for path in self.checkpoints()]

    def at(self, step: int) -> "RunFolder":
        """The run at the checkpoint that was due at this step, which is written when that step's update ends."""
        kept, an_update = self.kept_steps(), self.config().steps_per_update
        if found := [own for own in kept if 0 <= own - step < an_update]:
            return RunFolder(self.path, found[0])
        steps = f"It has kept those of the steps {', '.join(map(str, kept))}" if kept else "It has kept none"
        raise UserError(f"{self} has no checkpoint of step {step}. {steps}; keep_checkpoints says how many")

    def newest_checkpoint(self) -> dict[str, Any] | None:
        for path in reversed(self.checkpoints()):
            try:
                if "policy" in (checkpoint := read_archive(path)):
                    require_known_format(checkpoint.get("format", 1), path)
                    return checkpoint
                raise Damaged("it holds no checkpoint")
            except Damaged as damage:
                self._tell(f"The checkpoint {path} is damaged ({damage}). Falling back to the one before.")
        return None

    def write_config(self, config: Config) -> None:
        write_atomically(self.path / CONFIG, as_yaml(config.as_data()))

    def write_summary(self, game: Game, steps: int, seconds: float, results: dict[str, float], **more: Any) -> None:
        versions = {"python": platform.python_version()} | {name: _version(name) for name in _LIBRARIES}
        summary = {
            "format": FORMAT,
            "env": game.id,
            "players": game.players,
            "rules": game.rules.model_dump(mode="json"),
            "stakes": game.stakes,
            "steps": steps,
            "seconds": round(seconds, 6),
            "results": results,
            **more,
            "events": self._event_sizes(),
            "versions": versions,
        }
        write_atomically(self.path / SUMMARY, json.dumps(summary, indent=2) + "\n")

    def write_checkpoint(self, snapshot: dict[str, Any], keep: int) -> None:
        if self._lock and not self._lock.is_held:
            raise RunError(f"another trainer took over {self} while this one was held up, so this one stops.")
        (self.path / CHECKPOINTS).mkdir(exist_ok=True)
        newest = self._checkpoint_path(snapshot["steps"])
        write_archive(newest, snapshot | {"format": FORMAT})
        # Any that lie ahead were passed over as damaged.
        kept = [path for path in self.checkpoints() if path <= newest][-keep:]
        for path in set(self.checkpoints()) - set(kept):
            with contextlib.suppress(PermissionError):  # Windows keeps one that is open. The next save tries again.
                path.unlink()
        write_archive(self.path / MODEL, playing_weights(snapshot["policy"]))

    def copy_agent_to(self, target: Path) -> None:
        """Copy what loading needs, and nothing else."""
        target.mkdir(parents=True)
        write_archive(target / MODEL, self.weights())
        RunFolder(target).write_config(self.config())
        shutil.copyfile(self.path / SUMMARY, target / SUMMARY)
        if self.step is not None:  # The run's results are not this checkpoint's.
            own = {"steps": self.step, "checkpoint": self.step, "results": {}}
            write_atomically(target / SUMMARY, json.dumps(self.summary() | own, indent=2) + "\n")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainers out. The lock ends with the process, however that ends."""
        with contextlib.closing(Lock(self.path / ".lock")) as lock:
            try:
                if not lock.take_unless_in_use():
                    raise UserError(f"{self} is locked: another trainer is running in it")
            except OSError as error:
                raise UserError(f"cannot write to {self}: {error.strerror}") from None
            remove_partial_files(self.path, CONFIG, MODEL, SUMMARY, METRICS)
            remove_partial_files(self.path / CHECKPOINTS, "step-")
            self._lock = lock
            try:
                yield
            finally:
                self._lock = None

    def _checkpoint_path(self, step: int) -> Path:
        return self.path / CHECKPOINTS / f"step-{step:012d}.safetensors"

    def _stand_in_for_model(self, damage: Damaged) -> dict[str, Any]:
        if (checkpoint := self.newest_checkpoint()) is None:
            raise UserError(f"{self.path / MODEL} is damaged ({damage}), and no checkpoint is left") from None
        self._tell(f"{self.path / MODEL} is damaged ({damage}). Using the checkpoint of step {checkpoint['steps']:,}.")
        return checkpoint

    def _event_sizes(self) -> dict[str, int]:
        """They never fall, so that a file which was cut stays known as such after a resume."""
        sizes: dict[str, int] = {}
        with contextlib.suppress(UserError):
            sizes = self.summary().get("events", {})
        for path in sorted([*self.path.glob(f"{EVENTS}*"), *self.path.glob(f"{BASELINES}/*/{EVENTS}*")]):
            name = path.relative_to(self.path).as_posix()
            sizes[name] = max(sizes.get(name, 0), path.stat().st_size)
        return sizes

    def _tell(self, damage: str) -> None:
        if damage not in self._told:
            self._told.add(damage)
            notice(damage)


def playing_weights(policy: dict[str, Any]) -> dict[str, Any]:
    """The weights without the target network that a Stable-Baselines3 DQN policy holds."""
    return {name: values for name, values in policy.items() if not name.startswith("q_net_target.")}


def as_folder_name(words: str) -> str:
    return re.sub(r"[^\w.=,+-]+", "-", words).strip("-.") or "base"


def require_free(out: Path) -> None:
    if os.path.exists(out) and not os.path.isdir(out):
        raise UserError(f"{out} is a file, and a run needs a folder")
    if os.path.lexists(out / SUMMARY):
        raise UserError(f"{out} already holds a run. Carry it on with --resume, or choose another folder")
    for name in () if _cut_short(out) else _CONTENTS:
        if os.path.lexists(out / name):
            raise UserError(f"{out} already holds a {name}, which a run would overwrite. Choose another folder")


@contextlib.contextmanager
def new_run_folder(out: Path | None, label: str, fill: Callable[[RunFolder], None]) -> Iterator[RunFolder]:
    """A locked folder that appears all at once, with what `fill` wrote. By default it is a new one in runs/."""
    if out is None or not out.is_dir():
        with _staging(Path("runs") if out is None else out.parent, fill) as staged:
            folder = RunFolder(_publish(staged, out, label))
        with folder.locked():
            yield folder
        return
    with (folder := RunFolder(out)).locked():
        require_free(out)
        for earlier in _cut_short(out):
            for name in _CONTENTS:
                if not (earlier / name).exists() and (out / name).exists():
                    (out / name).rename(earlier / name)
            shutil.rmtree(earlier)
        with _staging(out, fill) as staged:
            for path in sorted(staged.iterdir(), key=lambda path: path.name == SUMMARY):
                path.rename(out / path.name)
        yield folder


def _cut_short(out: Path) -> list[Path]:
    """What is left of starts that were killed while their files moved into a folder that already existed."""
    return [summary.parent for summary in out.glob(f".new-*/{SUMMARY}")]


@contextlib.contextmanager
def _staging(parent: Path, fill: Callable[[RunFolder], None]) -> Iterator[Path]:
    staged = parent / f".new-{uuid.uuid4().hex[:12]}"
    make_folder(staged)
    try:
        with writing_to(parent, "No run was started."):
            fill(RunFolder(staged))
            yield staged
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _publish(staged: Path, out: Path | None, label: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{label}"
    for attempt in itertools.count(1):
        target = out or staged.with_name(stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            return staged.rename(target)  # Fails if another run took the name first.
        except OSError:
            if out:
                require_free(out)
            if out or not target.exists():
                raise
    raise AssertionError


@functools.cache
def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None
