"""Train an agent with PPO, DQN or an algorithm of your own, or carry a run on."""

import argparse
import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agents.config.encoding import Features
from agents.config.parts import NO_PARTS, Parts
from agents.config.reading import SUMMARY, ConfigSource, Overrides, bundled_configs
from agents.lookup.own_parts import nameless_parts
from agents.runs.code_records import in_use
from agents.runs.folder import RunFolder, require_free
from agents.scoring.result_tables import show_results
from agents.system.cli import Parser, run
from agents.system.console import command_line, say
from agents.system.user_code import code_flags
from agents.training.first_screen import how_to_watch
from agents.training.plan import overrides_to_carry_on, plan_new_run, plan_resumed_run
from agents.training.team import Team
from agents.training.torchrun import lead_or_follow
from general_env.settings.text import user_path

if TYPE_CHECKING:
    from agents.learning.envs import Wrapper
    from agents.learning.ranks import Ranks
    from agents.training.launch import Outcome

__all__ = ["resume", "train"]


def train(
    config: ConfigSource,
    *,
    overrides: Overrides = (),
    out: str | os.PathLike[str] | None = None,
    policy: type[Any] | None = None,
    features: Features | None = None,
    wrapper: "Wrapper | None" = None,
    callback: Any = None,
) -> Path:
    """Train from a mapping, a YAML file or a bundled config's name, and return the run folder.

    `overrides` maps dotted keys to values, or lists "key=value" texts. docs/research.md shows the rest.
    """
    return _start(config, overrides, out, nameless_parts(policy, features, wrapper, callback)).folder


def resume(
    folder: str | os.PathLike[str],
    *,
    overrides: Overrides = (),
    policy: type[Any] | None = None,
    features: Features | None = None,
    wrapper: "Wrapper | None" = None,
    callback: Any = None,
) -> Path:
    """Carry a run on from its newest checkpoint. A larger `total_steps` in `overrides` extends it."""
    _resume(folder, overrides, nameless_parts(policy, features, wrapper, callback))
    return user_path(folder)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("train", __doc__)
    parser.add_argument("overrides", metavar="key=value", nargs="*", help="such as env.id=Wuerfelpoker-v0 or seed=1")
    parser.add_argument("--config", metavar="FILE", help=f"a YAML file, or one of: {', '.join(bundled_configs())}")
    parser.add_argument("--out", metavar="DIR", help="the run folder (default: a new one under runs/)")
    parser.add_argument("--resume", metavar="DIR", help="carry this run on; with --config, start it if it is not there")
    args = parser.read(argv)
    if args.config is None and args.resume is None:
        parser.error("give --config, such as --config quickstart, or --resume")
    if args.resume is not None and args.out is not None:
        parser.error("--out contradicts --resume, which names the run's folder too")
    lead_or_follow(functools.partial(_lead, args))


def _lead(args: argparse.Namespace, ranks: "Ranks | None") -> None:
    if args.resume is None or (args.config is not None and not os.path.lexists(user_path(args.resume) / SUMMARY)):
        _show(_start(args.config, args.overrides, args.out or args.resume, NO_PARTS, ranks))
        return
    overrides = args.overrides
    if args.config is not None:
        overrides = overrides_to_carry_on(RunFolder(user_path(args.resume)), args.config, overrides)
    if outcome := _resume(args.resume, overrides, NO_PARTS, ranks):
        _show(outcome)


def _start(
    config: ConfigSource,
    overrides: Overrides,
    out: str | os.PathLike[str] | None,
    arguments: Parts,
    ranks: "Ranks | None" = None,
) -> "Outcome":
    plan, folder = plan_new_run(config, overrides, arguments), None if out is None else user_path(out)
    if folder:
        require_free(folder)
    with in_use(plan.parts), Team(plan, ranks) as team:
        plan.require_room()  # It compiles the features, so the other processes get their start first.
        from agents.training.launch import start_run  # Only now, since importing torch takes seconds.

        return start_run(plan, folder, team=team)


def _resume(
    path: str | os.PathLike[str], overrides: Overrides, arguments: Parts, ranks: "Ranks | None" = None
) -> "Outcome | None":
    folder = RunFolder(user_path(path))
    plan = plan_resumed_run(folder, overrides, arguments)
    if folder.has_reached(plan.config.total_steps):
        steps = folder.steps_done()
        say(f"{folder} is already finished, at step {steps:,}. To extend it, add a larger total_steps=N.")
        return None
    with folder.locked(), in_use(plan.parts), Team(plan, ranks) as team:
        plan.require_room()
        from agents.training.launch import resume_run

        return resume_run(plan, folder, team=team)


def _show(outcome: "Outcome") -> None:
    for rival, results in outcome.results.items():
        against = rival and f" against {rival}"
        say(f"\nMean scores, sampled over {results[0].games:,} games{against} and, where possible, exact:\n")
        show_results(results, bold_rows=1)
    say(f"\nThe run is in {outcome.folder}")
    say(f"  Play it:   {command_line('agents.play', *code_flags(), '--opponent', outcome.folder)}")
    say(f"  Score it:  {command_line('agents.evaluate', *code_flags(), outcome.folder)}")
    say(how_to_watch(outcome.folder))


if __name__ == "__main__":
    run(main)
