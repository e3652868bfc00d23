"""A study file, and the runs that it asks for."""

import contextlib
import itertools
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from agents.config.merging import Changes, changes_in, joined
from agents.config.reading import ConfigSource, bundled_configs, find_config, open_changed_config, read_config
from agents.config.resolving import has_auto_threads
from agents.config.schema import WrittenConfig
from agents.config.sections import Count, Name, Seed
from agents.studies.bases import base_of_study, keep_base
from agents.studies.setting_names import earlier_setting_name, setting_name
from agents.system.files import make_folder
from agents.training.plan import Plan, plan_from
from general_env.errors import UserError, quoted
from general_env.settings.document import Document, read_document
from general_env.settings.idle import as_stored
from general_env.settings.model import Mistake, Settings, validate
from general_env.settings.parsing import KeyPath, Line
from general_env.settings.text import user_path
from general_env.settings.values import Real

MAX_RUNS = 10_000
_MARK = ".format-3"  # An empty file in the folder of each study that began with that format of runs, or a later one.
_BASE = ("base",)


class Range(Settings):
    low: Real
    high: Real
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise Mistake(("low",), "low must be below high, and above 0 on a log scale")
        if self.integer and not (self.low.is_integer() and self.high.is_integer()):
            raise Mistake(("integer",), "with 'integer: true', low and high must be whole numbers")
        return self


class Search(Settings):
    trials: Count
    pruning: bool = True
    space: Annotated[dict[str, Any], Field(min_length=1)]


class StudyFile(Settings):
    base: Name = "quickstart"
    seeds: Annotated[tuple[Seed, ...], Field(min_length=1)] = (0,)
    overrides: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    search: Search | None = None

    @model_validator(mode="after")
    def _without_contradictions(self) -> Self:
        if self.search and (self.grid or self.variants):
            raise Mistake(("search",), "a study has either a search, or a grid and variants")
        if len(set(self.seeds)) < len(self.seeds):
            raise Mistake(("seeds",), "a seed is given twice")
        return self


@dataclass(frozen=True)
class Job:
    name: str  # Its folder within the study's.
    plan: Plan
    plan_starting_from: Callable[[Path], Plan]  # With that run in place of the one that `init_from` names.


class Study:
    """The runs that a study file asks for in the folder `out`."""

    def __init__(self, source: ConfigSource, out: Path) -> None:
        self.out = out
        # A study that an earlier release began is read as that release read it, so that its runs stay its own.
        self._is_old = any(out.glob("*/seed-*/")) and not (out / _MARK).exists()
        self._reading = as_stored if self._is_old else contextlib.nullcontext
        self._bases: dict[Path, Path] = {}  # For each bundled config that it starts from, the file that stands for it.
        with self._reading():
            self._document = _study_document(source)
            self.file = validate(StudyFile, self._document)
            self._axes = self._axes_under(("search", "space") if self.file.search else ("grid",))
            settings = self.file.search.trials if self.file.search else math.prod(map(len, self._grid().values()))
            if (runs := settings * max(len(self.file.variants), 1) * len(self.file.seeds)) > MAX_RUNS:
                raise self._document.error((), f"this asks for {runs:,} runs, and the limit is {MAX_RUNS:,}")
            self._overrides = changes_in(self._document, ("overrides",))

    def keep_records(self) -> None:
        """Before any run is trained: note which release began the study, and keep the recipes that it starts from."""
        if not self._is_old:
            (make_folder(self.out) / _MARK).touch()
        for base in list(self._bases.values()):
            keep_base(base, self.out)

    def grid_jobs(self) -> list[Job]:
        """Every variant at every point of the grid, on every seed."""
        jobs, taken = list[Job](), set[str]()
        with self._reading():
            for variant, point, changes, blame in self._settings():
                name, earlier = setting_name(variant, point), earlier_setting_name(variant, point)
                if self._is_old and earlier.casefold() not in taken and (self.out / earlier).is_dir():
                    name = earlier
                if name.casefold() in taken:
                    raise self._document.error(blame, f"two settings would share the folder {name}")
                taken.add(name.casefold())
                jobs += self._jobs(name, changes)
        return jobs

    def trial_jobs(self, name: str, values: Mapping[str, Any]) -> list[Job]:
        with self._reading():
            parts = (_change(key, value, {(): self._line(self._axes[key])}) for key, value in values.items())
            return self._jobs(name, joined(parts))

    def space(self) -> dict[str, Range | list[str]]:
        space: dict[str, Range | list[str]] = {}
        for key, place in self._axes.items():
            given = self._document.get(place)
            if isinstance(given, list) and not (
                given and all(isinstance(choice, str | int | float) for choice in given)
            ):
                raise self._document.error(place, "the choices must be plain values, and at least one")
            space[key] = list(map(str, given)) if isinstance(given, list) else validate(Range, self._document, place)
        return space

    def _axes_under(self, section: KeyPath) -> dict[str, KeyPath]:
        """The dotted keys that vary, however they are nested, each with the place of its values."""
        axes: dict[str, KeyPath] = {}
        for key, given in (self._document.get(section) or {}).items():
            nested = isinstance(given, dict) and given and given.keys().isdisjoint(Range.model_fields)
            inner = self._axes_under((*section, key)) if nested else {"": (*section, key)}
            for rest, place in inner.items():
                if axes.setdefault(name := f"{key}.{rest}" if rest else key, place) != place:
                    first = self._line(axes[name]).number
                    raise self._document.error(place, f"{quoted(name)} is given twice, first on line {first}")
        return axes

    def _grid(self) -> dict[str, list[Any]]:
        grid = {key: self._document.get(place) for key, place in self._axes.items()}
        for key, values in grid.items():
            if not (values and isinstance(values, list)):
                raise self._document.error(self._axes[key], f"grid.{key} must be a list such as [a, b]")
        return grid

    def _settings(self) -> Iterator[tuple[str, dict[str, Any], Changes, KeyPath]]:
        """For each: its variant's name, its point of the grid, its changes, and a place to blame."""
        grid = self._grid()
        for variant in self.file.variants or [""]:
            own = changes_in(self._document, ("variants", variant))
            name = own.get(("label",), [None])[0] or variant  # So that TensorBoard, which shows folders, has the label.
            for picks in itertools.product(*(range(len(values)) for values in grid.values())):
                point = dict(zip(grid, picks, strict=True))
                parts = [_change(key, *self._document.part((*self._axes[key], pick))) for key, pick in point.items()]
                values = {key: grid[key][pick] for key, pick in point.items()}
                yield str(name), values, joined([own, *parts]), ("variants", variant) if variant else ("grid",)

    def _jobs(self, name: str, own: Changes) -> list[Job]:
        if misplaced := (self._overrides | own).get(("seed",)):
            raise misplaced[1][()].error("a study's seeds belong under 'seeds'")
        if _BASE in own:
            base = self._base_named(*own[_BASE])
            # The base chooses the algorithm, so the study's overrides for another one are left out.
            algo = read_config(base).get(("algo",)) or WrittenConfig().algo
            chosen = {} if ("algo",) in self._overrides else _change("algo", algo, own[_BASE][1])
            own = chosen | {path: change for path, change in own.items() if path != _BASE}
        else:
            base = self._base_named(self.file.base, {(): self._line(_BASE)})
        jobs = []
        for seed in self.file.seeds:
            seeded = own | _change("seed", seed, {(): self._line(("seeds",))})
            (plan := self._plan(base, seeded)).require_room()
            jobs.append(Job(f"{name}/seed-{seed}", plan, partial(self._plan_starting_from, base, seeded)))
        return jobs

    def _plan(self, base: Path, own: Changes) -> Plan:
        document = open_changed_config(base, self._overrides, own)
        if has_auto_threads(document):  # A core for each run gets the most done.
            document.data["threads"] = 1
        return plan_from(document, stakes=False if self._is_old else None)  # Earlier releases rewarded only the win.

    def _plan_starting_from(self, base: Path, own: Changes, start: Path) -> Plan:
        with self._reading():
            return self._plan(base, own | _change("init_from", str(start.absolute()), {(): self._line(_BASE)}))

    def _base_named(self, name: object, lines: dict[KeyPath, Line]) -> Path:
        """A bundled config as this study keeps it, or else a file, whose path starts from the study's."""
        line = lines[()]
        if not (name and isinstance(name, str)):
            raise line.error(f"base must be a bundled config's name or a file, not {quoted(name)}")
        path = user_path(name, line.file.parent if line.file else None)
        if name.lower() not in bundled_configs() and path.is_file():
            return path
        try:
            bundled = find_config(name if name.lower().removesuffix(".yaml") in bundled_configs() else path)
        except UserError as error:
            raise line.error(str(error)) from None
        if bundled not in self._bases:
            self._bases[bundled] = base_of_study(bundled, self.out)
        return self._bases[bundled]

    def _line(self, place: KeyPath) -> Line:
        line = self._document.line_of(place)
        assert line
        return line


def _study_document(source: ConfigSource) -> Document:
    if not isinstance(source, Mapping):
        return read_document(source, may_be_empty=True)
    return Document(json.loads(json.dumps(dict(source), default=os.fspath)), {(): Line(None, text="the study")})


def _change(key: str, value: Any, lines: dict[KeyPath, Line]) -> Changes:
    """It keeps its lines in the study file, for messages, relative paths and refusing code."""
    document = Document({})
    document.put((key,), value, lines)
    return changes_in(document)
