"""A trial's trial.json: the values that were drawn for it, and what they have scored so far."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from agents.system.files import write_atomically
from general_env.errors import UserError

RECORD = "trial.json"
RUNGS = 4  # A trial can be pruned after each quarter.


class Record(BaseModel):
    values: dict[str, Any]
    seeds: set[int] = set()
    scores: dict[Annotated[int, Field(ge=1, le=RUNGS)], float] = {}  # By rung: the mean over the seeds.
    # The tags whose first that a run has is its score. The default is what records without one were scored by.
    objective: tuple[str, ...] = ("eval/share/heuristic", "eval/share/random", "eval/mean_score")
    state: Literal["RUNNING", "COMPLETE", "PRUNED", "FAIL"] = "RUNNING"

    @property
    def last_rung(self) -> int:
        return max(self.scores, default=0)

    @property
    def score(self) -> float | None:
        return self.scores.get(self.last_rung)

    @property
    def has_ended(self) -> bool:
        return self.state in ("COMPLETE", "PRUNED") and bool(self.scores)


def read_record(trial: Path) -> Record:
    path = trial / RECORD
    try:
        record = Record.model_validate_json(path.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError:
        raise UserError(f"{path} is damaged: it must be JSON that gives the trial's values and scores") from None
    if not record.seeds:  # The first release left them to the names of the folders.
        seeds = (run.name.removeprefix("seed-") for run in trial.glob("seed-*"))
        record.seeds = {int(seed) for seed in seeds if seed.isdecimal()}
    return record


def write_record(trial: Path, record: Record) -> None:
    trial.mkdir(exist_ok=True)
    write_atomically(trial / RECORD, record.model_dump_json(indent=2) + "\n")
