"""Put a finished run's agent into the package: python -m experiments.ship RUN NAME."""

import json
import shutil
import sys
from pathlib import Path

from agents.lookup.names import AGAINST_OTHERS, SHIPPED
from agents.runs.folder import SUMMARY, RunFolder


def main() -> None:
    run, name = RunFolder(Path(sys.argv[1])), sys.argv[2]
    config = run.config()
    if run.summary()["steps"] < config.total_steps:
        raise SystemExit(f"{run} is not finished")
    variant = "" if config.env.mix else config.env.game().variant
    has_a_namesake = config.settings.reads_scorecards and config.env.players != 1
    target = SHIPPED / config.env.id / (AGAINST_OTHERS if has_a_namesake else variant) / name
    replaced = RunFolder(target).lineage() if target.exists() else []  # So that studies begun from those stay valid.
    shutil.rmtree(target, ignore_errors=True)
    run.copy_agent_to(target)
    for copy in (config.init_from, *config.env.opponents):  # So that its config still repeats it.
        if copy and copy.startswith("./"):
            RunFolder(run.path / copy).copy_agent_to(target / copy)
    (target / SUMMARY).write_text(json.dumps(run.summary() | {"replaces": replaced}, indent=2) + "\n")


if __name__ == "__main__":
    main()
