"""Trying a user's code on seeded games of its own, to take its fingerprints and to know it again by them."""

import contextlib
import io
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import torch
from gymnasium.vector import AutoresetMode

from agents.learning.models import Model, build_player
from agents.learning.network_agent import NetworkAgent
from agents.players.batches import global_generators
from agents.runs.config import Config
from agents.runs.custom_code import CustomCode, with_game
from agents.runs.fingerprints import GAMES, POLICY_TRAINING, Fingerprints, Trace, compare, trace_of
from agents.runs.folder import SUMMARY, RunFolder
from agents.system.console import notice
from general_env.errors import UserError
from general_env.game import View
from general_env.opponents import SELF
from general_env.vector_env import GameVectorEnv

# Stored fingerprints depend on all that follows. Change what a part is tried on, and `GAMES` must change with it.
_ENVS, _FEWEST_STEPS, _MOST_STEPS, _POLICY_ROWS = 16, 128, 20_000, 64
_OPTIMIZER_KEYS = ("lr", "betas", "eps", "weight_decay", "momentum", "alpha")

Part = TypeVar("Part")


def take_fingerprints(config: Config, custom: CustomCode) -> Fingerprints:
    if not custom.names():
        return {}
    with _undisturbing():
        view, *rest = _play(config, lambda envs: envs)
    found = {GAMES: [trace_of([*view.values(), *rest])]}
    game = config.env.game()
    if custom.features:
        found["features"] = _trials(custom.features, lambda features: [with_game(features, game)(_copy_of(view))])
    if custom.wrapper:

        def wrapped_games(wrapper: Any) -> list[Any]:
            seen, *results = _play(config, wrapper)
            return [*seen.values(), *results]

        found["wrapper"] = _trials(custom.wrapper, wrapped_games)
    if custom.policy:
        few = {key: values[:: len(values) // _POLICY_ROWS + 1] for key, values in view.items()}

        def agent(own: CustomCode) -> NetworkAgent:
            model = _with_seeded_weights(build_player(config, game, own))
            return NetworkAgent(game, game, model, own.encoder(config, game))

        def training(own: CustomCode) -> Iterator[Any]:
            return _training_traits(agent(own).model.policy, own.encoder(config, game).encode(_copy_of(few)))

        reading = CustomCode(custom.policy, custom.features)
        found["policy"] = _trials(reading, lambda own: [agent(own).preferences(_copy_of(few))])
        found[POLICY_TRAINING] = _trials(reading, training)
    return found


def require_same_code(folder: RunFolder, custom: CustomCode, name: object, *, to_train_on: bool = False) -> None:
    """Check the parts that `custom` has against the run's fingerprints. A run of format 1 has none."""
    if not (custom.names() and (recorded := folder.summary().get("fingerprints"))):
        return
    found = take_fingerprints(folder.config(), custom)
    for key in (key for key in found if key != GAMES and (to_train_on or key != POLICY_TRAINING)):
        part, same = "policy" if key == POLICY_TRAINING else key, compare(key, recorded, found)
        if same is False:
            raise UserError(
                f"{name} was trained with other code as its {part}: the one given acts differently on a test. Pass the "
                f"run's own {part}. If this is it, delete the entry 'fingerprints' from {folder.path / SUMMARY}"
            )
        if same is None and key != POLICY_TRAINING:
            notice(f"No test can tell whether {name} was trained with the {part} given, so that is taken on trust.")


def _trials(code: Part, outputs: Callable[[Part], Iterable[Any]]) -> list[Trace]:
    """Both use one copy, so that a state which it carries along shows as a difference."""
    traces = []
    with contextlib.suppress(Exception):  # If the code is at fault, the real games will say so.
        twin = _copy_of(code)
        for _ in range(2):
            with _undisturbing():
                traces.append(trace_of(outputs(twin)))
        return traces
    return []


@contextlib.contextmanager
def _undisturbing() -> Iterator[None]:
    with global_generators(0), warnings.catch_warnings(action="ignore"):
        yield


def _copy_of(original: Part) -> Part:
    """Unlike `deepcopy`, this copies what a function has closed over. Nothing is read from a file."""
    classes: list[type] = []  # They are shared, since unpickling one would rewrite the original's methods.

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if not isinstance(value, type):
                return None
            classes.append(value)
            return len(classes) - 1

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> type:
            return classes[number]

    Pickler(data := io.BytesIO()).dump(original)
    return Unpickler(io.BytesIO(data.getvalue())).load()


class _LuckyGames(GameVectorEnv):
    """Random play hardly ever scores high, so half of the one-player games get multiples of their rewards."""

    def step(self, actions: Any) -> Any:
        view, rewards, *rest = super().step(actions)
        factors = np.maximum(1, np.arange(_ENVS) - _ENVS // 2 + 1) if self.game.players == 1 else 1
        return view, (rewards * factors).astype(rewards.dtype), *rest


def _play(config: Config, wrapper: Callable[[Any], Any]) -> tuple[View, np.ndarray, np.ndarray]:
    """Random play until every game has ended once: some of its positions, and all of its rewards and endings."""
    game, rng = config.env.game(), np.random.RandomState(0)
    core = _LuckyGames(
        game.id,
        num_envs=_ENVS,
        rules=game.rules.model_dump(),
        players=game.players,
        opponent=config.env.opponent if config.env.opponent in (None, SELF) else "random",
        autoreset_mode=AutoresetMode.SAME_STEP,
    )
    views, rewards, endings, ended = [], [], [], np.zeros(_ENVS, bool)
    with contextlib.closing(wrapper(core)) as envs:
        envs.reset(seed=0)
        for step in range(_MOST_STEPS):
            mask = core.action_masks()
            view, reward, terminated, truncated, _ = envs.step((rng.random_sample(mask.shape) * mask).argmax(axis=1))
            if step % 2 ** max(0, step.bit_length() - 4) == 0:  # Ever fewer, since a game on a map is long.
                views.append({key: np.array(values) for key, values in view.items()})
            rewards.append(np.array(reward))
            endings.append(terminated + 2 * truncated)
            ended |= terminated | truncated
            if step >= _FEWEST_STEPS and ended.all():
                break
    positions = {key: np.concatenate([view[key] for view in views]) for key in sorted(views[0])}
    return positions, np.array(rewards), np.array(endings)


@torch.no_grad()
def _with_seeded_weights(model: Model) -> Model:
    """Fresh weights differ between processors, and are too small to tell one activation from another."""
    rng = np.random.RandomState(0)
    for parameter in model.policy.parameters():
        inputs = parameter[0].numel() if parameter.ndim > 1 else 3
        parameter.copy_(torch.as_tensor(rng.uniform(-1, 1, tuple(parameter.shape)) * (3 / inputs) ** 0.5))
    return model


def _training_traits(policy: Any, vectors: np.ndarray) -> Iterator[Any]:
    policy.set_training_mode(False)
    if hasattr(policy, "evaluate_actions"):
        with torch.no_grad():
            results = policy.evaluate_actions(torch.as_tensor(vectors), torch.zeros(len(vectors), dtype=torch.int64))
        yield from (result.numpy() for result in results if result is not None)
    yield [getattr(policy, "ortho_init", 0), *(one.p for one in policy.modules() if isinstance(one, torch.nn.Dropout))]
    stock = next(kind for kind in type(policy.optimizer).__mro__ if kind.__module__.startswith("torch."))
    yield list(stock.__name__.encode())
    for group in policy.optimizer.param_groups:
        yield np.log(1e-12 + np.hstack([0, *(group[key] for key in _OPTIMIZER_KEYS if key in group)]))
