"""Run folders, read and sorted into comparisons: one for each game, with a setting for each config."""

import contextlib
import fnmatch
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.config.parts import NAMELESS
from agents.config.schema import OUR_ALGORITHMS, WrittenConfig
from agents.games.kit import RIVALS
from agents.runs.curves import Curves, as_logged, is_standard, read_baselines, read_curves
from agents.runs.fingerprints import Fingerprints, same_code
from agents.runs.folder import CONFIG, EVENTS, MODEL, SUMMARY, RunFolder
from agents.system.console import notice
from agents.training.rivals import POOL
from general_env.errors import UserError, quoted
from general_env.registry import game_from
from general_env.settings.document import Document, dotted

_BEHAVIOUR = "behaviour"
_OUR_EVENTS = re.compile(re.escape(EVENTS) + r"\d{6}")


@dataclass(frozen=True)
class Run:
    path: Path
    summary: dict[str, Any]
    title: str  # Of its game.
    game: str  # Equal for runs that can be compared.
    settings: dict[str, str]  # By dotted key, without the seed.
    seed: object
    finished: bool
    curves: Curves
    results: dict[str, float]  # The last evaluation's, by tag.
    code: dict[str, Fingerprints]  # By the dotted key `custom` of the run and of each copy that has a user's code.

    @property
    def compute(self) -> str:
        """What its seconds depend on, as far as the folder tells."""
        threads = self.settings.get("threads") if "algo" in self.summary else None
        known = (
            self.summary.get("device"),
            self.summary.get("precision"),
            threads and f"{threads} thread{'s' * (threads != '1')}",
        )
        return ", ".join(map(str, filter(None, known)))

    @property
    def objective_tag(self) -> str:
        """Its curve against its own opponents, if it has one. Earlier releases had that only for a baseline."""
        against_a_baseline = f"eval/share/{self.settings.get('env.opponent')}"
        return self.summary.get("objective", against_a_baseline if against_a_baseline in self.results else "")

    @property
    def objective(self) -> tuple[object, ...]:
        """Equal for runs that were judged against the same opponents. Empty for a run that met the usual rival."""
        tag = self.objective_tag
        if tag.rpartition("/")[2] in ("", "mean_score", self._usual_rival):
            return ()
        pool = self.settings["env.opponent"] if tag.endswith(f"/{POOL}") else ""
        return tag, pool, *sorted(item for item in self.settings.items() if item[0].startswith("opponent"))

    @property
    def _usual_rival(self) -> str | None:
        return next((name for name in RIVALS if f"eval/share/{name}" in self.results), None)


@dataclass(frozen=True)
class Comparison:
    title: str
    players: int
    settings: dict[str, list[Run]]  # By label.
    baselines: dict[str, dict[str, float]]  # By name, then by tag.
    doubts: list[str]  # About what was pooled.

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.settings.values() for run in runs]

    @property
    def stakes(self) -> bool:
        return self.runs[0].summary.get("stakes", False)

    @property
    def has_one_objective(self) -> bool:
        return len({run.objective for run in self.runs}) == 1

    @property
    def computes(self) -> list[str]:
        return sorted({run.compute for run in self.runs if run.compute})

    @property
    def own_tags(self) -> list[str]:
        """Those of the curves that were read beside the standard ones."""
        return sorted({tag for run in self.runs for tag in run.curves if not is_standard(tag)})

    @property
    def differences(self) -> list[str]:
        return _differing_keys([runs[0] for runs in self.settings.values()])


def read_comparisons(folders: Iterable[Path], further_curves: Sequence[str] | None = None) -> list[Comparison]:
    """`further_curves` are as `read_curves` takes them."""
    by_game: dict[str, list[Run]] = defaultdict(list)
    paths = {path.resolve(): path for folder in folders for path in _runs_under(folder)}
    todays = _todays_digests(paths.values())
    for path in paths.values():
        try:
            run = _read_run(path, todays, further_curves)
            if "eval/mean_score" not in run.results:
                raise UserError("it has no evaluation yet")
            by_game[run.game].append(run)
        except UserError as error:
            notice(f"{path} is left out: {error}")
    if not by_game:
        raise UserError("none of these runs has an evaluation to report")
    tags = {tag for runs in by_game.values() for run in runs for tag in run.curves}
    for pattern in further_curves or ():
        if not fnmatch.filter(tags, pattern):
            raise UserError(f"none of these runs has a curve {quoted(pattern)}. Their metrics.jsonl shows the tags")
    return [_comparison(runs) for runs in by_game.values()]


def _runs_under(folder: Path) -> list[Path]:
    found = []
    for parent, children, files in os.walk(folder):
        # One that has lost its summary is still a run, and must be named.
        is_run = SUMMARY in files or {CONFIG, MODEL} <= set(files) or any(map(_OUR_EVENTS.fullmatch, files))
        children[:] = [] if is_run else sorted(child for child in children if not child.startswith("."))
        found += [Path(parent)] * is_run
    if not found:
        raise UserError(f"there is no run folder in {folder}")
    return found


def _todays_digests(paths: Iterable[Path]) -> dict[str, str]:
    """For the digests that release 1.1 gave to code which a newer run has too, that run's digest."""
    todays: dict[str, str] = {}
    for path in paths:
        with contextlib.suppress(UserError):  # Reading the run will name it.
            for record in RunFolder(path).summary().get("code", {}).values():
                todays |= dict.fromkeys(record.get("earlier_digests", ()), record["digest"])
    return todays


def _digests(summary: dict[str, Any], todays: dict[str, str]) -> dict[str, str]:
    return {key: todays.get(record["digest"], record["digest"]) for key, record in summary.get("code", {}).items()}


def _read_run(path: Path, todays: dict[str, str], further_curves: Sequence[str] | None) -> Run:
    """It needs no weights, so a run whose weights were deleted still gives what was measured."""
    folder = RunFolder(path)
    summary = folder.summary()
    if is_ours := "algo" in summary:
        settings, code = _recipe(folder, todays)
        has_ended = summary["steps"] >= settings["total_steps"] or summary.get("stopped_by_callback", False)
        finished = has_ended and not summary.get("evaluation_pending")
    else:
        settings, code, finished = dict(dotted(summary["settings"])), {}, summary.get("finished", True)
    texts = {key: str(value) for key, value in settings.items() if key.rpartition(".")[2] != "seed"}
    curves = read_curves(path, summary, further_curves)
    results = {tag: points[max(points)] for tag, points in curves.items() if tag.startswith("eval/")}
    if not curves or (is_ours and finished):
        results |= {tag: as_logged(value) for tag, value in summary["results"].items()}
    title, game = _game_of(path, summary, todays)
    return Run(path, summary, title, game, texts, settings.get("seed"), finished, curves, results, code)


def _game_of(path: Path, summary: dict[str, Any], todays: dict[str, str]) -> tuple[str, str]:
    """Its title and its key. A user's game is known by its record alone, so that a report needs no code."""
    env, players, rules = (summary[key] for key in ("env", "players", "rules"))
    if digest := _digests(summary, todays).get(f"game {env}"):
        reward = ["for stakes"] if summary.get("stakes") else []
        details = ", ".join([*(f"{key} {value}" for key, value in dotted(rules)), *reward, f"code {digest[:8]}"])
        title = f"{env} for {players} player{'s' * (players > 1)} ({details})"
        return title, json.dumps([env, players, rules, reward, digest])
    try:
        game = game_from(env, Document(rules), players)  # With the defaults of any rules keys that were added since.
    except UserError as error:
        raise UserError(f"{path / SUMMARY} is damaged: {error}") from None
    return str(game), json.dumps([game.id, game.players, game.rules.model_dump_json()])


def _settings_of(folder: RunFolder, todays: dict[str, str]) -> dict[str, Any]:
    """A run with code of the user's is known by its record, with the defaults of any keys that were added since."""
    summary = folder.summary()
    taken_at = {"checkpoint": summary.get("checkpoint")}
    if not (summary.get("code") and "config" in summary):
        return folder.config().as_settled_data() | taken_at
    defaults = WrittenConfig().model_dump(mode="json", exclude=set(OUR_ALGORITHMS))
    config = defaults | summary["config"]
    sections = {key: keys | config[key] for key, keys in defaults.items() if isinstance(keys, dict)}
    digests = _digests(summary, todays)
    if f"game {summary['env']}" not in digests:
        game = game_from(summary["env"], Document(summary["rules"]), summary["players"])
        sections["env"]["rules"] = game.rules.model_dump(mode="json")
    return config | sections | {"code": digests} | taken_at


def _recipe(folder: RunFolder, todays: dict[str, str]) -> tuple[dict[str, Any], dict[str, Fingerprints]]:
    """Its settings and its code, with those of the runs that it holds copies of, since those have one name."""
    own = _settings_of(folder, todays)
    opponent = own["env"]["opponent"]
    named = [own["init_from"], *(opponent if isinstance(opponent, list) else [opponent])]
    copies = [name[2:] for name in named if re.fullmatch(r"\./(init_from|opponent(/\d+)?)", str(name))]
    settings, code = {}, {}
    for prefix, part in ({"": folder} | {f"{name}.": RunFolder(folder.path / name) for name in copies}).items():
        try:
            config = _settings_of(part, todays) if prefix else own
        except UserError as error:
            notice(f"{folder} is pooled with no other run: {error}")
            settings[f"{prefix}unknown"] = str(part)
            continue
        settings |= dotted(config, prefix)
        fingerprints = part.summary().get("fingerprints", {})
        if any(f"{kind} {NAMELESS}" not in config.get("code", {}) for kind in config["custom"]):
            code[f"{prefix}custom"] = fingerprints  # Earlier releases took no digest of an argument.
        elif "features" in fingerprints:  # They may read more than their own code.
            settings[f"{prefix}{_BEHAVIOUR}"], code[f"{prefix}{_BEHAVIOUR}"] = "", fingerprints
    return settings, code


def _comparison(runs: list[Run]) -> Comparison:
    runs, doubts = _with_code_named(runs)
    groups: dict[str, list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: not run.finished):
        unnamed = _label([run], [])  # Runs that name no settings cannot be taken for the same.
        group = groups[json.dumps(run.settings, sort_keys=True) if run.settings else unnamed]
        if twin := next((other for other in group if run.seed is not None and other.seed == run.seed), None):
            notice(
                f"{run.path} is left out: it has the settings and the seed of {twin.path}, so it is no further sample"
            )
        else:
            group.append(run)
    keys, settings = _differing_keys(runs), dict[str, list[Run]]()
    for group in groups.values():
        label = _label(group, keys)
        if _own_label(group[0]) and sum(_own_label(other[0]) == label for other in groups.values()) > 1:
            label += f" ({_label(group, keys, labelled=False)})"
        settings[label if label not in settings else f"{label} ({len(settings) + 1})"] = group
    baselines: dict[str, dict[str, float]] = {}
    for run in runs:
        lines, whole = read_baselines(run.path, run.summary)
        baselines = dict(sorted((lines | baselines).items()))
        if whole:
            break
    return Comparison(runs[0].title, runs[0].summary["players"], settings, baselines, doubts)


def _with_code_named(runs: list[Run]) -> tuple[list[Run], list[str]]:
    """Each distinct piece of a user's code gets a number, which becomes part of the setting `custom`."""
    firsts: dict[tuple[str, str], list[Run]] = defaultdict(list)  # The first run with each, by the parts that it has.
    named, doubts = [], []
    for run in runs:
        numbered = {}
        for key, code in run.code.items():
            known = firsts[key, run.settings[key]]
            verdicts = [same_code(first.code[key], code) for first in known]
            if key.endswith(_BEHAVIOUR):  # Their digests tell, where the fingerprints cannot.
                verdicts = [verdict is not False for verdict in verdicts]
            unsure = [first for first, verdict in zip(known, verdicts, strict=True) if verdict is None]
            if True in verdicts:
                number = verdicts.index(True)
            elif sibling := next((first for first in unsure if _are_seeds_of_one_folder(first, run)), None):
                number = known.index(sibling)
                doubts.append(_doubt(run, sibling, "They are taken to, as seeds in one folder."))
            else:
                number = len(known)
                known.append(run)
                advice = "To pool them, name their folders seed-N and put them in one folder."
                doubts += (_doubt(run, other, advice) for other in unsure[:1] if other.settings == run.settings)
            numbered[key] = f"{run.settings[key]} no. {number + 1}".strip()
        named.append(replace(run, settings=run.settings | numbered))
    return named, doubts


def _are_seeds_of_one_folder(*runs: Run) -> bool:
    paths = [run.path.resolve() for run in runs]
    return all(path.name.startswith("seed-") and path.parent == paths[0].parent for path in paths)


def _doubt(run: Run, other: Run, outcome: str) -> str:
    return f"Nothing shows whether {run.path} and {other.path} had the same code of yours. {outcome}"


def _label(group: Sequence[Run], keys: Sequence[str], labelled: bool = True) -> str:
    """The config's label, a study's name for the setting, a lone run's own name, or what sets it apart."""
    first, own = group[0].path.resolve(), _own_label(group[0])
    if own and labelled:
        return own
    if first.name.startswith("seed-"):
        return first.parent.name
    differences = ", ".join(f"{key}={group[0].settings[key]}" for key in keys if key in group[0].settings)
    return differences if len(group) > 1 and 0 < len(differences) <= 60 else first.name


def _own_label(run: Run) -> str | None:
    return run.summary.get("config", run.summary.get("settings", {})).get("label") and run.settings["label"]


def _differing_keys(runs: Sequence[Run]) -> list[str]:
    """A key that only one algorithm has differs only if its own runs differ in it."""
    keys = dict.fromkeys(key for run in runs for key in run.settings)
    return [key for key in keys if len({run.settings[key] for run in runs if key in run.settings}) > 1]
