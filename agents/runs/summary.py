"""Reading a run's summary.json, so that every key that a reader uses is there and of its type."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agents.runs.upgrades import require_known_format
from general_env.errors import UserError


class _CodeRecord(BaseModel):
    file: str
    digest: str
    earlier_digests: list[str] = []


class _Summary(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: Annotated[int, Field(ge=1)]
    env: str
    players: Annotated[int, Field(ge=1)]
    rules: dict[str, Any]
    steps: Annotated[int, Field(ge=0)]
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    results: dict[str, float]
    # Only some summaries have these.
    stakes: bool = False
    algo: str = ""
    objective: str = ""
    evaluation_pending: bool = False
    stopped_by_callback: bool = False
    baselines: dict[str, dict[str, float]] = {}
    metrics_bytes: int | None = None
    config: dict[str, Any] = {}
    fingerprints: dict[str, list[list[Annotated[list[float], Field(min_length=2)]]]] = {}
    code: dict[str, _CodeRecord] = {}
    events: dict[str, int] = {}
    replaces: list[str] = []
    settings: dict[str, Any] = {}
    finished: bool = True


def read_summary(path: Path) -> dict[str, Any]:
    """It has no limit of size, since it holds whatever map or settings we accepted."""
    try:
        data = json.loads(path.read_bytes())
        stored_format = int(data["format"])
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise UserError(f"{path} is damaged: it must be JSON that gives the format and the steps") from None
    require_known_format(stored_format, path.parent)  # First, since a later format may have other keys.
    try:
        summary = _Summary.model_validate(data).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise UserError(f"{path} is damaged: its '{error.errors()[0]['loc'][0]}' is missing or wrong") from None
    if "algo" not in summary and "settings" not in summary:
        raise UserError(f"{path} is damaged: its 'algo' is missing")
    return summary
