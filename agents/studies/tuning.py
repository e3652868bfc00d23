"""A search with Optuna. Each trial's record lies beside its runs, so a stopped search goes on where it was."""

import threading
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from agents.config.schema import PAST
from agents.lookup.lookaheads import is_at_hand
from agents.runs.folder import RunFolder
from agents.studies.runner import Runner, naming_damage
from agents.studies.segments import has_begun
from agents.studies.study import Job, Range, Study
from agents.studies.trial_records import RECORD, RUNGS, Record, read_record, write_record
from agents.training.rivals import objective, rivals_of, usual_rivals
from general_env.errors import UserError
from general_env.opponents import SELF

_TRIALS_BEFORE_PRUNING = 3


def corner_jobs(study: Study) -> list[Job]:
    """Runs at the ends of each range and at each choice, which shows up a bad key or bound before any training."""
    ends = {key: _ends(part) for key, part in study.space().items()}
    first = {key: values[0] for key, values in ends.items()}
    corners = [first | {key: value} for key, values in ends.items() for value in values]
    return [study.trial_jobs("corner", corner)[0] for corner in corners]


def objective_of(corners: Sequence[Job]) -> tuple[str, ...]:
    """The tags that a new search raises. One that varies the opponent goes by the usual rival, lest the weakest win."""
    configs = [job.plan.config for job in corners]
    opponents = {tuple(str(one) for one in job.plan.opponents if one not in (SELF, PAST)) for job in corners}
    games = [config.env.game() for config in configs]
    rivals = map(rivals_of, configs) if len(opponents) == 1 else map(usual_rivals, games)
    tags = list(dict.fromkeys(map(objective, games, rivals)))
    luck_free = [tag.replace("/share/", "/share_estimate/") for tag in tags] if any(map(is_at_hand, games)) else []
    return tuple(dict.fromkeys([*luck_free, *tags]))  # A trial is scored by the first that it has.


class Searcher:
    def __init__(self, runner: Runner, corners: Sequence[Job]) -> None:
        study = runner.study
        assert study.file.search
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study, self._runner, self._lock = study, runner, threading.Lock()
        self._space = {key: _distribution(part) for key, part in study.space().items()}
        self._names = [f"trial-{number:03d}" for number in range(study.file.search.trials)]
        self.records: dict[str, Record] = {}
        for name in self._names:
            try:
                if record := self._stored(name):
                    self.records[name] = record
            except (UserError, OSError) as error:
                runner.fail(name, error)
        scored = [record.objective for record in self.records.values() if record.scores]
        self.objective = scored[0] if scored else objective_of(corners)  # A stored search keeps its own.
        pruners = optuna.pruners
        self._optuna = optuna.create_study(
            direction="maximize",
            # Seeded by what is known, so that a search that goes on does not draw its first trials again.
            sampler=optuna.samplers.TPESampler(seed=len(self.records) + len(runner.failures)),
            pruner=pruners.MedianPruner(_TRIALS_BEFORE_PRUNING) if study.file.search.pruning else pruners.NopPruner(),
        )

    def run(self) -> None:
        ended = {name: record for name, record in self.records.items() if record.has_ended}
        for record in ended.values():
            self._optuna.add_trial(
                optuna.trial.create_trial(
                    state=TrialState[record.state],
                    params=record.values,
                    distributions=self._space,
                    value=record.score,
                    intermediate_values=record.scores,
                )
            )
        sound = [name for name in self._names if name not in self._runner.failures]
        self._runner.for_each(lambda name: self._complete_runs(name) if name in ended else self._run_trial(name), sound)

    def _complete_runs(self, name: str) -> None:
        """Train again whatever an ended trial's runs have lost. Its scores stand, since the same weights come back."""
        record = self.records[name]
        for job in self._study.trial_jobs(name, record.values):
            self._runner.train(job, record.last_rung / RUNGS)

    def _run_trial(self, name: str) -> None:
        with self._lock:
            if name in self.records:
                self._optuna.enqueue_trial(self.records[name].values)
            trial = self._optuna.ask(self._space)
            record = self.records.setdefault(name, Record(values=trial.params, seeds=set(self._study.file.seeds)))
            record.objective = self.objective
        self._store(name, record)
        try:
            state = self._climb(name, record, trial)
        except UserError as error:
            self._runner.fail(name, error)
            state = TrialState.FAIL
        record.state = state.name  # type: ignore[assignment]
        self._store(name, record)
        self._optuna.tell(trial, record.score if state == TrialState.COMPLETE else None, state)

    def _climb(self, name: str, record: Record, trial: optuna.Trial) -> TrialState:
        jobs = self._study.trial_jobs(name, record.values)
        for rung in range(1, RUNGS + 1):
            if rung > record.last_rung:
                if not all(self._runner.train(job, rung / RUNGS) for job in jobs):
                    return TrialState.FAIL
                scores = list(map(self._score_of, jobs))
                if None in scores:  # No evaluation has come yet.
                    continue
                record.scores[rung] = sum(filter(None, scores)) / len(scores)
                self._store(name, record)
            if rung in record.scores:
                trial.report(record.scores[rung], rung)
                if record.last_rung == rung < RUNGS and trial.should_prune():
                    return TrialState.PRUNED
        return TrialState.COMPLETE

    def _score_of(self, job: Job) -> float | None:
        results = RunFolder(self._runner.out / job.name).summary()["results"]
        return next((results[tag] for tag in self.objective if tag in results), None)

    def _stored(self, name: str) -> Record | None:
        """A trial still counts while its values lie in the space, and its runs are those that they ask for."""
        folder = self._runner.out / name
        begun = [run for run in folder.glob("seed-*") if has_begun(run)]
        if not begun and not (folder / RECORD).exists():
            return None
        with naming_damage(folder):
            record = read_record(folder)
        jobs = self._jobs_in_space(name, record)
        if not jobs or (record.scores and any(map(self._runner.is_outdated, jobs))):
            self._runner.set_aside(name)
            return None
        # With no run left, nothing shows that the scores come from today's settings.
        record.seeds = set(self._study.file.seeds)
        return record if begun else Record(values=record.values, seeds=record.seeds)

    def _jobs_in_space(self, name: str, record: Record) -> list[Job]:
        """None at all if the study has other seeds by now, or no place for these values."""
        seeds = set(self._study.file.seeds)
        same_seeds = record.seeds == seeds or (record.seeds < seeds and not record.scores)
        try:
            optuna.trial.create_trial(value=0, params=record.values, distributions=self._space)
            return self._study.trial_jobs(name, record.values) if same_seeds else []
        except (ValueError, TypeError):
            return []

    def _store(self, name: str, record: Record) -> None:
        write_record(self._runner.out / name, record)


def _ends(part: Range | list[str]) -> list[Any]:
    return part if isinstance(part, list) else [int(end) if part.integer else end for end in (part.low, part.high)]


def _distribution(part: Range | list[str]) -> BaseDistribution:
    if isinstance(part, list):
        return CategoricalDistribution(part)
    low, high = _ends(part)
    return (IntDistribution if part.integer else FloatDistribution)(low, high, log=part.log)
