"""Run a study of many training runs. Running it again does only what is missing or has changed."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from agents.config.reading import ConfigSource
from agents.runs.folder import RunFolder
from agents.studies.local_workers import LocalWorkers
from agents.studies.ray_workers import RayWorkers
from agents.studies.runner import Runner, Workers
from agents.studies.study import Job, Study
from agents.system.cli import Parser, run
from agents.system.console import command_line, notice, say, show_table
from agents.system.errors import RunError
from agents.system.files import make_folder
from agents.system.signals import stopping_on_signals
from agents.training.first_screen import how_to_watch
from general_env.settings.text import user_path

__all__ = ["sweep"]


def sweep(study: ConfigSource, *, out: str | os.PathLike[str] | None = None) -> Path:
    """Run a study, from a mapping or a YAML file, on this machine's cores. Returns its folder."""
    return _sweep(study, out, None)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("sweep", __doc__)
    parser.add_argument("--config", metavar="FILE", required=True, help="the study file")
    parser.add_argument("--out", metavar="DIR", help="its folder (default: runs/ and the file's name)")
    parser.add_argument("--ray", metavar="ADDRESS", help="train on this Ray cluster, and not here")
    args = parser.read(argv)
    _sweep(args.config, args.out, args.ray)


def _sweep(source: ConfigSource, folder: str | os.PathLike[str] | None, ray: str | None) -> Path:
    out = user_path(folder or Path("runs", "study" if isinstance(source, Mapping) else Path(source).stem))
    study = Study(source, out)
    if study.file.search:
        from agents.studies.tuning import corner_jobs  # Only now, since Optuna is slow to import.
    jobs = corner_jobs(study) if study.file.search else study.grid_jobs()
    plans = [job.plan for job in jobs]
    workers: Workers = LocalWorkers(plans) if ray is None else RayWorkers(ray, plans)
    runner = Runner(study, workers)
    advice = "The same command carries the study on."
    with stopping_on_signals(advice), contextlib.closing(runner), RunFolder(make_folder(out)).locked():
        notice(f"Training {workers.slots} at a time, in {out}")
        notice(how_to_watch(out))
        if study.file.search:
            _search(study, runner, jobs)
        else:
            runner.for_each(runner.finish, jobs)
            untouched = {job.name for job in jobs}.difference(runner.trained, runner.failures)
            say(f"{len(jobs)} runs, of which {len(untouched)} were finished before.")
            others = {path.parent for path in out.glob("*/seed-*/config.yaml")} - {out / job.name for job in jobs}
            if others:
                notice(f"{len(others)} more in its folder are not part of it, such as {min(others)}.")
    say(how_to_watch(out))
    say(f"Compare them with:\n  {command_line('agents.report', out)}")
    if runner.failures:
        causes = "".join(f"\n  {name}: {cause}" for name, cause in runner.failures.items())
        raise RunError(f"{len(runner.failures)} failed:{causes}")
    return out


def _search(study: Study, runner: Runner, corners: list[Job]) -> None:
    from agents.studies.tuning import Searcher

    searcher = Searcher(runner, corners)
    searcher.run()
    ranked = sorted(searcher.records.items(), key=lambda item: (item[1].state != "COMPLETE", -(item[1].score or 0)))
    rows = (
        [name, record.state.lower(), record.score, *map(record.values.get, study.space())] for name, record in ranked
    )
    show_table(["trial", "state", "score", *study.space()], rows, bold_rows=1)
    tag, fair = searcher.objective[0], {1 / job.plan.config.env.game().players for job in corners}
    if len(fair) == 1 and fair != {1}:
        kind, rival = tag.split("/")[1:]
        share = (
            "a share of wins, without luck where that is more exact" if kind == "share_estimate" else "a share of wins"
        )
        measure = "the mean winnings" if kind == "winnings" else f"{share}, where {fair.pop():.3g} is fair"
        say(f"A score is {measure}. The opponent is {rival}.")


if __name__ == "__main__":
    run(main)
