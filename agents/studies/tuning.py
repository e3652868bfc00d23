"""A search with Optuna. Each trial's record lies beside its runs, so a stopped search goes on where it was."""

import json
import threading
from dataclasses import asdict, dataclass, field
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from agents.runs.folder import RunFolder
from agents.studies.runner import Runner
from agents.studies.study import Job, Range, Study
from agents.system.files import write_atomically
from general_env.errors import UserError

_RUNGS = 4  # A trial can be pruned after each quarter.
_TRIALS_BEFORE_PRUNING = 3
_RECORD = "trial.json"


@dataclass
class Record:
    values: dict[str, Any]
    scores: dict[str, float] = field(default_factory=dict)  # By rung: the mean over the seeds.
    state: str = "RUNNING"

    @property
    def score(self) -> float | None:
        return self.scores[max(self.scores)] if self.scores else None


def corner_jobs(study: Study) -> list[Job]:
    """Runs at the ends of each range and at each choice, which shows up a bad key or bound before any training."""
    ends = {key: _ends(part) for key, part in study.space().items()}
    first = {key: values[0] for key, values in ends.items()}
    corners = [first | {key: value} for key, values in ends.items() for value in values]
    return [study.trial_jobs("corner", corner)[0] for corner in corners]


def main_score(results: dict[str, float]) -> float | None:
    """What a search raises: the share of wins against the heuristic or, alone, the mean score."""
    return results.get("eval/share/heuristic", results.get("eval/mean_score"))


class Searcher:
    def __init__(self, runner: Runner) -> None:
        study = runner.study
        assert study.file.search
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study, self._runner, self._lock = study, runner, threading.Lock()
        self._space = {key: _distribution(part) for key, part in study.space().items()}
        self._names = [f"trial-{number:03d}" for number in range(study.file.search.trials)]
        self.records = {name: record for name in self._names if (record := self._stored(name))}
        pruners = optuna.pruners
        self._optuna = optuna.create_study(
            direction="maximize",
            # Seeded by what is known, so that a search that goes on does not draw its first trials again.
            sampler=optuna.samplers.TPESampler(seed=len(self.records)),
            pruner=pruners.MedianPruner(_TRIALS_BEFORE_PRUNING) if study.file.search.pruning else pruners.NopPruner(),
        )

    def run(self) -> None:
        ended = {name: record for name, record in self.records.items() if record.state in ("COMPLETE", "PRUNED")}
        for record in ended.values():
            self._optuna.add_trial(
                optuna.trial.create_trial(
                    state=TrialState[record.state],
                    params=record.values,
                    distributions=self._space,
                    value=record.score,
                    intermediate_values={int(rung): score for rung, score in record.scores.items()},
                )
            )
        self._runner.for_each(self._run_trial, [name for name in self._names if name not in ended])

    def _run_trial(self, name: str) -> None:
        with self._lock:
            if name in self.records:
                self._optuna.enqueue_trial(self.records[name].values)
            trial = self._optuna.ask(self._space)
            record = self.records.setdefault(name, Record(trial.params))
        self._store(name, record)
        try:
            state = self._climb(name, record, trial)
        except UserError as error:
            self._runner.fail(name, error)
            state = TrialState.FAIL
        record.state = state.name
        self._store(name, record)
        self._optuna.tell(trial, record.score if state == TrialState.COMPLETE else None, state)

    def _climb(self, name: str, record: Record, trial: optuna.Trial) -> TrialState:
        jobs = self._study.trial_jobs(name, record.values)
        for rung in range(1, _RUNGS + 1):
            if str(rung) not in record.scores:
                if not all(self._runner.train(job, rung / _RUNGS) for job in jobs):
                    return TrialState.FAIL
                scores = [main_score(RunFolder(self._runner.out / job.name).summary()["results"]) for job in jobs]
                if None in scores:  # No evaluation has come yet.
                    continue
                record.scores[str(rung)] = sum(filter(None, scores)) / len(scores)
                self._store(name, record)
            trial.report(record.scores[str(rung)], rung)
            if rung < _RUNGS and trial.should_prune():
                return TrialState.PRUNED
        return TrialState.COMPLETE

    def _stored(self, name: str) -> Record | None:
        """A trial still counts while its values lie in the space, and its runs are those that they ask for."""
        folder = self._runner.out / name
        try:
            stored = json.loads((folder / _RECORD).read_text())
            record = Record(stored["values"], stored["scores"], stored["state"])
            optuna.trial.create_trial(value=0, params=record.values, distributions=self._space)  # Or a ValueError.
            jobs = self._study.trial_jobs(name, record.values)
        except (OSError, ValueError, TypeError, LookupError):
            pass
        else:
            other_seeds = set(folder.glob("seed-*")) - {self._runner.out / job.name for job in jobs}
            if not other_seeds and (not record.scores or all(map(self._runner.holds, jobs))):
                return record
        if folder.exists():
            self._runner.set_aside(name)
        return None

    def _store(self, name: str, record: Record) -> None:
        (self._runner.out / name).mkdir(exist_ok=True)
        write_atomically(self._runner.out / name / _RECORD, json.dumps(asdict(record), indent=2) + "\n")


def _ends(part: Range | list[str]) -> list[Any]:
    return part if isinstance(part, list) else [int(end) if part.integer else end for end in (part.low, part.high)]


def _distribution(part: Range | list[str]) -> BaseDistribution:
    if isinstance(part, list):
        return CategoricalDistribution(part)
    low, high = _ends(part)
    return (IntDistribution if part.integer else FloatDistribution)(low, high, log=part.log)
