"""A study file, and the runs that it asks for."""

import itertools
import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from agents.config.merging import Changes, changes_in, joined
from agents.config.reading import ConfigSource, bundled_configs, find_config, open_changed_config
from agents.config.sections import Count, Name, Seed
from agents.runs.folder import as_folder_name
from agents.studies.bases import base_of_study, keep_base
from agents.training.plan import Plan, plan_from
from general_env.errors import quoted
from general_env.settings.document import Document, read_document
from general_env.settings.model import Mistake, Settings, validate
from general_env.settings.parsing import KeyPath, Line
from general_env.settings.values import Real

MAX_RUNS = 10_000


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


class Study:
    def __init__(self, source: ConfigSource, out: Path) -> None:
        self._document, self.out = _study_document(source), out
        self.file = validate(StudyFile, self._document)
        self._axes = self._axes_under(("search", "space") if self.file.search else ("grid",))
        settings = self.file.search.trials if self.file.search else math.prod(map(len, self._grid().values()))
        if (runs := settings * max(len(self.file.variants), 1) * len(self.file.seeds)) > MAX_RUNS:
            raise self._document.error((), f"this asks for {runs:,} runs, and the limit is {MAX_RUNS:,}")
        self._overrides = changes_in(self._document, ("overrides",))
        own = self._document.path_at(("base",)) if self.file.base.lower() not in bundled_configs() else None
        self._has_bundled_base = own is None or not own.is_file()
        base = find_config(own or self.file.base)
        self._base = base_of_study(base, out) if self._has_bundled_base else base

    def keep_base(self) -> None:
        if self._has_bundled_base:
            keep_base(self._base, self.out)

    def grid_jobs(self) -> list[Job]:
        """Every variant at every point of the grid, on every seed."""
        jobs: dict[str, Job] = {}
        for words, changes, blame in self._settings():
            for job in self._jobs(as_folder_name(",".join(filter(None, words))), changes):
                if jobs.setdefault(job.name.casefold(), job) is not job:
                    raise self._document.error(blame, f"two settings would share the folder {job.name}")
        return list(jobs.values())

    def trial_jobs(self, name: str, values: Mapping[str, Any]) -> list[Job]:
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

    def _settings(self) -> Iterator[tuple[list[str], Changes, KeyPath]]:
        """For each: the words of its name, its changes, and a place to blame."""
        grid = self._grid()
        for variant in self.file.variants or [""]:
            own = changes_in(self._document, ("variants", variant))
            for picks in itertools.product(*(range(len(values)) for values in grid.values())):
                points = list(zip(grid, picks, strict=True))
                name = (
                    own.get(("label",), [None])[0] or variant
                )  # So that TensorBoard, which shows folders, has the label.
                words = [str(name), *(f"{key}={grid[key][pick]}" for key, pick in points)]
                parts = [_change(key, *self._document.part((*self._axes[key], pick))) for key, pick in points]
                yield words, joined([own, *parts]), ("variants", variant) if variant else ("grid",)

    def _jobs(self, name: str, own: Changes) -> list[Job]:
        if misplaced := (self._overrides | own).get(("seed",)):
            raise misplaced[1][()].error("a study's seeds belong under 'seeds'")
        jobs = []
        for seed in self.file.seeds:
            seeded = own | _change("seed", seed, {(): self._line(("seeds",))})
            document = open_changed_config(self._base, self._overrides, seeded)
            jobs.append(Job(f"{name}/seed-{seed}", plan_from(document)))
        return jobs

    def _line(self, place: KeyPath) -> Line:
        line = self._document.line_of(place)
        assert line
        return line


def _study_document(source: ConfigSource) -> Document:
    if not isinstance(source, Mapping):
        return read_document(source)
    return Document(json.loads(json.dumps(dict(source), default=os.fspath)), {(): Line(None, text="the study")})


def _change(key: str, value: Any, lines: dict[KeyPath, Line]) -> Changes:
    """It keeps its lines in the study file, for messages, relative paths and refusing code."""
    document = Document({})
    document.put((key,), value, lines)
    return changes_in(document)
