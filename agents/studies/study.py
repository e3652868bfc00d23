"""A study file, and the runs that it asks for."""

import functools
import itertools
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from agents.runs.config import Count, Name, Seed
from agents.runs.custom_code import CustomCode
from agents.runs.layers import Changes, bundled_configs, find_config, open_changed_config
from agents.studies.bases import base_of_study, keep_base
from agents.training.plan import Plan, plan_from
from general_env.settings.document import read_document
from general_env.settings.model import Mistake, Settings, validate
from general_env.settings.parsing import KeyPath, Line
from general_env.settings.values import Real

MAX_RUNS = 10_000
_LONGEST_NAME = 100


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
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    search: Search | None = None

    @model_validator(mode="after")
    def _without_contradictions(self) -> Self:
        if self.search and (self.grid or self.variants):
            raise Mistake(("search",), "a study has either a search, or a grid and variants")
        if len(set(self.seeds)) < len(self.seeds):
            raise Mistake(("seeds",), "a seed is given twice")
        runs = len(self.seeds) * (self.search.trials if self.search else max(len(self.variants), 1))
        for values in self.grid.values():
            runs *= len(values)
        if runs > MAX_RUNS:
            raise Mistake((), f"this asks for {runs:,} runs, and the limit is {MAX_RUNS:,}")
        return self


@dataclass(frozen=True)
class Job:
    name: str  # Its folder within the study's.
    plan: Plan


class Study:
    def __init__(self, path: str, out: Path) -> None:
        self._document, self.out = read_document(path), out
        self.file = validate(StudyFile, self._document)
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
        for words, places, blame in self._settings():
            changes = [self._change(key, place) for key, place in places]
            for job in self._jobs(_folder_name(words), changes):
                if jobs.setdefault(job.name.casefold(), job) is not job:
                    raise self._document.error(blame, f"two settings would share the folder {job.name}")
        return list(jobs.values())

    def trial_jobs(self, name: str, values: Mapping[str, Any]) -> list[Job]:
        return self._jobs(
            name, [(key, value, {(): self._line(("search", "space", key))}) for key, value in values.items()]
        )

    def space(self) -> dict[str, Range | list[str]]:
        assert self.file.search
        space: dict[str, Range | list[str]] = {}
        for key, given in self.file.search.space.items():
            place = "search", "space", key
            if isinstance(given, list) and not (given and all(isinstance(choice, str) for choice in given)):
                raise self._document.error(place, "the choices must be plain values, and at least one")
            space[key] = given if isinstance(given, list) else validate(Range, self._document, place)
        return space

    def _settings(self) -> Iterator[tuple[list[str], list[tuple[str, KeyPath]], KeyPath]]:
        """For each: the words of its name, each key with the place of its value, and a place to blame."""
        grid = self.file.grid
        for variant, keys in (self.file.variants or {"": None}).items():
            for picks in itertools.product(*(range(len(values)) for values in grid.values())):
                points = list(zip(grid, picks, strict=True))
                words = [variant, *(f"{key}={grid[key][pick]}" for key, pick in points)]
                places: list[tuple[str, KeyPath]] = [(key, ("variants", variant, key)) for key in keys or ()]
                places += [(key, ("grid", key, pick)) for key, pick in points]
                yield words, places, ("variants", variant) if variant else ("grid",)

    def _jobs(self, name: str, own: list[tuple[str, Any, dict[KeyPath, Line]]]) -> list[Job]:
        changes: Changes = {}
        for key, value, lines in [*(self._change(key, ("overrides", key)) for key in self.file.overrides), *own]:
            if key == "seed":
                raise lines[()].error("a study's seeds belong under 'seeds'")
            changes[tuple(key.split("."))] = value, lines
        jobs = []
        for seed in self.file.seeds:
            changes["seed",] = seed, {(): self._line(("seeds",))}
            jobs.append(Job(f"{name}/seed-{seed}", plan_from(open_changed_config(self._base, changes), CustomCode())))
        return jobs

    def _change(self, key: str, place: KeyPath) -> tuple[str, Any, dict[KeyPath, Line]]:
        """An override that remembers its place in the study file, for messages, relative paths and refusing code."""
        inner = {path[len(place) :]: line for path, line in self._document.lines.items() if path[: len(place)] == place}
        value = functools.reduce(operator.getitem, place, self._document.data)  # type: ignore[arg-type]
        return key, value, {(): self._line(place)} | inner

    def _line(self, place: KeyPath) -> Line:
        line = self._document.line_of(place)
        assert line
        return line


def _folder_name(words: list[str]) -> str:
    name = re.sub(r"[^\w.=,+-]+", "-", ",".join(filter(None, words))).strip("-.")
    return name[-_LONGEST_NAME:].lstrip("-.") or "base"
