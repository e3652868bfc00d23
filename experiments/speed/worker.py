"""One version's side of the benchmark. It answers each line of [kind, settings] with how much of it runs in a second.

It runs on the last release's code too, so it keeps to names that both have.
"""

import functools
import json
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

import general_env

Measure = Callable[[], float]

_SECONDS_OF_TRAINING = 1.5


def single(env_id: str, steps: int, **keywords: Any) -> Measure:
    """Steps of one Gymnasium env, with its resets."""
    env, rng = gymnasium.make(env_id, **keywords), np.random.default_rng(0)

    def play(choose: Callable[[Any], Any], steps: int) -> Iterator[Any]:
        _, info = env.reset(seed=0)
        for _ in range(steps):
            yield (action := choose(info))
            _, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                _, info = env.reset()

    return _replayed(play, lambda info: int(_any_legal(info.get("action_mask", np.ones(2)), rng)), steps)


def vector(env_id: str, num_envs: int, steps: int, **keywords: Any) -> Measure:
    """Steps of all games of a vector env."""
    envs, rng = gymnasium.make_vec(env_id, num_envs, **keywords), np.random.default_rng(0)

    def play(choose: Callable[[Any], Any], steps: int) -> Iterator[Any]:
        _, info = envs.reset(seed=0)
        for _ in range(steps):
            yield (actions := choose(info))
            info = envs.step(actions)[-1]

    measure = _replayed(play, lambda info: _any_legal(info.get("action_mask", np.ones((num_envs, 2))), rng), steps)
    return lambda: num_envs * measure()


def pettingzoo(env_id: str, steps: int, **keywords: Any) -> Measure:
    """Turns of PettingZoo's usual loop: `last`, and then `step`."""
    env, rng = general_env.aec_env(env_id, **keywords), np.random.default_rng(0)

    def play(choose: Callable[[Any], Any], steps: int) -> Iterator[Any]:
        env.reset(seed=0)
        for _ in range(steps):
            if not env.agents:
                env.reset()
            observation, _, terminated, _, _ = env.last()
            yield (action := choose(observation))
            env.step(None if terminated else action)

    return _replayed(play, lambda observation: int(_any_legal(observation["action_mask"], rng)), steps)


def predict(agent: str, env_id: str, games: int, **keywords: Any) -> Measure:
    """Calls of `predict`, on one position or on a batch."""
    from agents.registry import load_agent

    player, envs = load_agent(agent, env_id, **keywords), gymnasium.make_vec(env_id, games, **keywords)
    rng, (batch, info), asked = np.random.default_rng(0), envs.reset(seed=0), []
    for _ in range(max(400 // games, 20)):
        asked.append(batch if games > 1 else {key: values[0] for key, values in batch.items()})
        batch, *_, info = envs.step(_any_legal(info["action_mask"], rng))

    def measure() -> float:
        started = time.perf_counter()
        for observation in asked:
            player.predict(observation)
        return len(asked) / (time.perf_counter() - started)

    return measure


def yacht() -> Measure:
    """OpenSpiel's decisions, in C++, each with its observation, its mask and the throws that follow it."""
    import pyspiel

    game, rng, histories = pyspiel.load_game("yacht"), np.random.default_rng(0), []
    for _ in range(100):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        histories.append(state.history())

    def measure() -> float:
        steps, started = 0, time.perf_counter()
        for history in histories:
            state = game.new_initial_state()
            for action in history:
                if not state.is_chance_node():
                    state.observation_tensor()
                    state.legal_actions_mask()
                    steps += 1
                state.apply_action(action)
        return steps / (time.perf_counter() - started)

    return measure


def training(config: str, overrides: list[str]) -> Measure:
    """Steps of training on one core, without evaluations."""
    from agents.training import launch, plan

    overrides = [*overrides, "threads=1", "total_steps=1000M"]
    if hasattr(launch, "make_trainer"):
        trainer = launch.make_trainer(plan.plan_new_run(config, overrides))
    else:
        trainer = launch._learner(plan.plan_new_run(config, overrides, plan.CustomCode()))  # type: ignore[attr-defined]
        trainer.model.begin()

    def measure() -> float:
        steps, seconds = trainer.steps, trainer.seconds
        while trainer.seconds < seconds + _SECONDS_OF_TRAINING:
            trainer.advance()
        return (trainer.steps - steps) / (trainer.seconds - seconds)

    return measure


def _any_legal(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def _replayed(play: Callable[..., Iterator[Any]], choose: Callable[[Any], Any], steps: int) -> Measure:
    """Random legal games are recorded first and then replayed, so that choosing the actions is not timed."""
    actions = list(play(choose, steps))

    def measure() -> float:
        recorded, started = iter(actions), time.perf_counter()
        for _ in play(lambda _: next(recorded), steps):
            pass
        return steps / (time.perf_counter() - started)

    return measure


@functools.lru_cache(1)
def _asked_for(line: str) -> Measure:
    kind, settings = json.loads(line)
    kinds: list[Callable[..., Measure]] = [single, vector, pettingzoo, predict, yacht, training]
    return {each.__name__: each for each in kinds}[kind](**settings)


if __name__ == "__main__":
    for line in sys.stdin:
        print(_asked_for(line)(), flush=True)
