"""What a new or resumed run is to do, checked before torch is imported or anything is written."""

import copy
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agents.config.encoding import encoder_of, input_size
from agents.config.idle_keys import without_idle_keys
from agents.config.memory import training_needs
from agents.config.merging import apply_changes
from agents.config.mix import drawn_game
from agents.config.parts import NAMELESS, NO_PARTS, Parts, look_up
from agents.config.reading import OPPONENT, ConfigSource, Overrides, open_changed_config, read_overrides
from agents.config.resolving import resolve
from agents.config.schema import PAST, Config
from agents.config.sharing import BYTES_A_PROCESS, most_equal_shares
from agents.interop.extras import require_extra
from agents.runs.code_records import CodeRecords, records_of, require_registered
from agents.runs.folder import RunFolder
from agents.runs.recorded_settings import FREE_TO_EDIT, first_change
from agents.system.console import notice_once
from agents.system.user_code import code_flags
from agents.training.other_runs import find_opponent, is_code, link_to_other_runs
from general_env.errors import UserError, quoted
from general_env.machine import require_memory
from general_env.settings.document import Document
from general_env.settings.idle import as_stored

_TOTAL_STEPS, _STAKES = ("total_steps",), ("env", "stakes")


@dataclass(frozen=True)
class Plan:
    """All that a run needs beside its folder."""

    config: Config  # As the run folder records it.
    parts: Parts
    code: CodeRecords = field(default_factory=dict)  # The identity of the parts, and of any dataset.
    opponents: Sequence[str | RunFolder] = ()
    copies: Mapping[str, RunFolder] = field(default_factory=dict)  # Other runs that it needs, by subfolder.
    may_use_gpus: bool = True
    in_one_process: bool = False  # As a stored run has trained so far, whatever its threads.

    @property
    def processes(self) -> int:
        """How many share the threads. Users' code that may keep a state or take its own steps stays in one."""
        config, parts = self.config, self.parts.listed
        can_travel = all(kind in ("game", "features") and name != NAMELESS for kind, name, _ in parts)
        if self.in_one_process or not can_travel or config.dataset or config.wants_a_gpu:
            return 1
        return most_equal_shares(config, config.threads)

    def memory_needs(self) -> dict[str, int]:
        env = self.config.env
        game = max([env.game(), *(drawn_game(env, entry, max) for entry in env.mix)], key=lambda one: one.n_actions)
        graph = game.graph() if self.config.fits_any_map else None
        inputs = input_size(encoder_of(self.config, self.parts, game))
        needs = training_needs(self.config, inputs, game.n_actions, len(graph.borders) if graph else 1)
        return needs | {"its further processes: lower threads": (self.processes - 1) * BYTES_A_PROCESS}

    def require_room(self) -> None:
        needs = self.memory_needs()
        require_memory(sum(needs.values()), "this run", f"Most of it is for {max(needs, key=needs.__getitem__)}.")

    def write_to(self, folder: RunFolder) -> None:
        """The config, beside copies of the runs that it names."""
        for name, run in self.copies.items():
            run.copy_agent_to(folder.path / name)
        folder.write_config(self.config)

    @property
    def resume_words(self) -> list[str]:
        """What must be typed again on resuming."""
        names, words = self.config.env.opponents, []
        if any(map(is_code, names)):
            words.append(f"env.opponent={names[0] if len(names) == 1 else json.dumps(names)}")
        if any(part.origin and name != NAMELESS for _, name, part in self.parts.listed):
            words += code_flags()
        return words


def plan_new_run(source: ConfigSource, overrides: Overrides = (), arguments: Parts = NO_PARTS) -> Plan:
    return plan_from(open_changed_config(source, read_overrides(overrides)), arguments)


def plan_from(document: Document, arguments: Parts = NO_PARTS, stakes: bool | None = None) -> Plan:
    """The plan of a new run. `arguments` are the nameless parts that were passed to `train`.

    `stakes` is the kind of reward, if the run must share that with stored ones.
    """
    if document.get(("custom",)):
        arguments.require_arguments(resolve(document).custom, "this config", "train")
    if document.get(_STAKES) is not None:
        raise document.error(_STAKES, "env.stakes is no key. Set `stakes` in the class of your game")
    if stakes is not None:
        document.put(_STAKES, stakes, {})
    document.data["custom"], document.layers["custom",] = arguments.arguments(), 1  # They rank with the overrides.
    config = without_idle_keys(document)
    for key, (kind, names) in config.named_parts().items():
        try:
            look_up(kind, names)
        except UserError as error:
            raise document.error(key, str(error)) from None
    config, opponents, copies = link_to_other_runs(document, config)
    if PAST in opponents and config.env.past_steps >= config.total_steps:
        notice_once("The past selves will stay untrained, since env.past_steps is not below total_steps.")
    return _checked_plan(config, arguments, opponents, copies)


def plan_resumed_run(folder: RunFolder, overrides: Overrides = (), arguments: Parts = NO_PARTS) -> Plan:
    changes = read_overrides(overrides)
    for path, (_, lines) in changes.items():
        if path not in (_TOTAL_STEPS, OPPONENT) and path[0] not in FREE_TO_EDIT:
            raise lines[()].error(
                f"a resumed run keeps its settings, except total_steps, {', '.join(FREE_TO_EDIT)}. "
                f"To change others, start a new run from its weights with init_from={folder}"
            )
    document = folder.document()
    require_registered(folder.summary(), folder)
    recorded = resolve(copy.deepcopy(document))
    arguments.require_arguments(recorded.custom, folder, "resume")
    document.data.pop("earlier_stages", None)
    apply_changes(document, changes)
    wanted = resolve(document)
    if wanted.total_steps < recorded.total_steps:
        raise document.error(
            _TOTAL_STEPS, f"this run is set to {recorded.total_steps:,} steps, and can only be extended"
        )
    before, now = recorded.env.opponents, wanted.env.opponents
    if len(before) != len(now) or not all(
        old == new or (is_code(old, folder.path) and is_code(new)) for old, new in zip(before, now, strict=True)
    ):
        raise document.error(OPPONENT, f"a resumed run keeps its opponent, which is {quoted(recorded.env.opponent)}")
    stages = recorded.stage_ends if wanted.total_steps > recorded.total_steps else recorded.earlier_stages
    free = {key: getattr(wanted, key) for key in ("total_steps", *FREE_TO_EDIT)}
    config = recorded.model_copy(update={"earlier_stages": stages} | free)
    if folder.has_reached(config.total_steps):
        return Plan(config, arguments)
    # A pool that was typed again names its copies as the folder's config does.
    copies = {name: RunFolder(folder.path / name) for name in before if name.startswith("./opponent/")}
    opponents = [copies.get(name) or find_opponent(document, wanted, name) for name in now]
    is_as_it_was = folder.summary().get("processes", 1) == 1 and config.threads == recorded.threads
    return replace(_checked_plan(config, arguments, opponents, {}), in_one_process=is_as_it_was)


def overrides_to_carry_on(folder: RunFolder, source: ConfigSource, overrides: Overrides) -> dict[str, Any]:
    """What resuming needs, for a run that this config and these overrides have started. Any other run is refused."""
    with as_stored():
        wanted = plan_new_run(source, overrides)
    config, recorded = wanted.config, folder.config()
    stages = {"total_steps": recorded.total_steps, "earlier_stages": recorded.earlier_stages}
    has_the_length = config.total_steps in recorded.stage_ends or config.total_steps > recorded.total_steps
    pairs = {"": (recorded, config.model_copy(update=stages) if has_the_length else config)}
    for name, run in wanted.copies.items():
        if (folder.path / name).is_dir():
            pairs[f"{name}/ with "] = RunFolder(folder.path / name).config(), run.config()
    for place, (before, now) in pairs.items():
        if change := first_change(before, now):
            raise UserError(
                f"{folder} holds a run of another config, which has {place}{change[0]}={quoted(change[1])}. "
                "Choose another folder, or carry that run on without --config"
            )
    changes = config.model_dump(include=set(FREE_TO_EDIT)) | {
        "total_steps": max(config.total_steps, recorded.total_steps)
    }
    if any(map(is_code, config.env.opponents)):
        changes["env.opponent"] = config.env.opponent
    return changes


def _checked_plan(
    config: Config, arguments: Parts, opponents: Sequence[str | RunFolder], copies: Mapping[str, RunFolder]
) -> Plan:
    if remark := config.env.game().reward_remark:
        notice_once(remark)
    parts = arguments.with_named(config)
    code = records_of(parts)
    if config.dataset:
        require_extra("minari", "minari", "h5py")
        from agents.interop.datasets import require_dataset_of

        code["dataset"] = {"file": config.dataset, "digest": require_dataset_of(config.dataset, config.env.game())}
    return Plan(config, parts, code, opponents, copies)
