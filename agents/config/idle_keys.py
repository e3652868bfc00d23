"""Keys of a config that would do nothing: refused where the user gives them, and left out where they are inherited."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from agents.config.reading import is_bundled
from agents.config.resolving import resolve
from agents.config.schema import PAST, Config
from agents.config.sections import NetworkConfig, OptimizerConfig, StockConfig
from agents.system import registry
from agents.system.console import notice_once
from general_env.game import Game
from general_env.settings.document import Document, dotted
from general_env.settings.idle import Idle, is_stored
from general_env.settings.parsing import KeyPath

_SIZES = ("network.width", "network.depth")
_AIDS = ("network.group_actions", "network.scale_value")
_LAYERS = ("network.layer_norm", *_AIDS)
_MUON = tuple(f"optimizer.{key}" for key in OptimizerConfig.model_fields if key.startswith("muon"))


def without_idle_keys(document: Document) -> Config:
    """The document's config, once each idle key has been refused or put back to its default."""
    config, left_out = resolve(document), defaultdict[str, list[str]](list)
    for idle in () if is_stored() else list(idle_keys(config)):
        *section, name = path = tuple(idle.key.split("."))
        if document.get(path) is None or document.file_of(path) in config.env.game().rules_type.named_files().values():
            continue
        if not _is_inherited(document, path, tuple(idle.because_of.split("."))):
            raise document.error(path, str(idle))
        # A copy of a run's config spells out the defaults too, which need no notice.
        without = copy.deepcopy(document)
        del without.get(tuple(section))[name]
        if _value_in(reduced := resolve(without), idle.key) != _value_in(config, idle.key):
            config, document.data = reduced, without.data
            left_out[idle.cause].append(idle.key)
    for cause, keys in left_out.items():
        notice_once(f"{', '.join(keys)} {'are' if keys[1:] else 'is'} left out, since {cause}.")
    return config


def _is_inherited(document: Document, key: KeyPath, because_of: KeyPath) -> bool:
    """Whether a later layer made the key idle, or it comes from one of our recipes or from the config of a run."""
    written_by_a_run = document.get(("earlier_stages",)) is not None and not document.layer_of(key)
    return (
        document.layer_of(key) < document.layer_of(because_of) or is_bundled(document.file_of(key)) or written_by_a_run
    )


def _value_in(config: Config, key: str) -> object:
    return Document(config.as_settled_data()).get(tuple(key.split(".")))


def effective_settings(config: Config) -> dict[str, Any]:
    """The settings by dotted key, without the idle ones. Runs that agree in these learn alike."""
    idle = {idle.key for idle in idle_keys(config)}
    if not _has_later_starts(config.env.game()):
        idle.add("env.exploring_starts")
    return {key: value for key, value in dotted(config.as_settled_data()) if key not in idle}


def idle_keys(config: Config) -> Iterator[Idle]:
    game = config.env.game()
    yield from _of_the_network(config, game)
    yield from _of_the_games(config, game)
    for key, because_of, cause in game.rules.idle_keys():
        yield Idle(f"env.rules.{key}", f"env.rules.{because_of}", cause)


def _of_the_network(config: Config, game: Game) -> Iterator[Idle]:
    algo = registry.find("algo", config.algo)
    if isinstance(config.settings, StockConfig):
        keys = *_LAYERS, *(f"optimizer.{key}" for key in OptimizerConfig.model_fields)
        yield from _each(keys, "algo", f"{config.algo} is a stock class, with its own layers and optimiser")
    elif algo and algo.value.brings_own_network():
        keys = tuple(f"network.{key}" for key in NetworkConfig.model_fields)
        yield from _each(keys, "algo", f"{config.algo} makes its own network")
    if config.settings.reads_scorecards and config.env.observation != "dict":
        yield from _each((*_AIDS, "env.observation"), "algo", f"{config.algo} reads the scorecards by itself")
    if config.has_own_policy:
        keys = *_SIZES, *_LAYERS, *_MUON, "optimizer.adam_momentum", "ppo.log_barrier"
        because_of = "network.policy" if config.network.policy else "custom"
        yield from _each(keys, because_of, "the policy brings its own layers, optimiser and entropy")
    if config.fits_any_map:
        yield from _each(_AIDS, "network.kind", "the graph network has its own heads")
    for key, aid in zip(_AIDS, (game.action_groups(), game.value_scale()), strict=True):
        if aid is None and getattr(config.network, key.partition(".")[2]):
            because_of = "env.players" if game.action_groups() else "env.id"
            yield Idle(key, because_of, f"{game} has no such aid")


def _of_the_games(config: Config, game: Game) -> Iterator[Idle]:
    if PAST not in config.env.opponents:
        yield from _each(("env.past_selves", "env.past_steps"), "env.opponent", f"'{PAST}' is not among env.opponent")
    if config.dataset:
        keys = "env.exploring_starts", "dqn.epsilon_start", "dqn.epsilon_end"
        yield from _each(keys, "dataset", "a run on a dataset plays no games")
    if type(game).forecasts is Game.forecasts:
        yield from _each(("ppo.forecast_start", "ppo.forecast_end"), "env.id", f"{game.id} makes no forecasts")
    if config.env.exploring_starts and not _has_later_starts(game):
        yield Idle("env.exploring_starts", "env.id", f"every game of {game.id} begins at its start")


def _has_later_starts(game: Game) -> bool:
    return type(game).training_starts is not Game.training_starts


def _each(keys: tuple[str, ...], because_of: str, cause: str) -> Iterator[Idle]:
    return (Idle(key, because_of, cause) for key in keys)
