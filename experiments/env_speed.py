"""The environments' `step` alone, masks included, beside CartPole and OpenSpiel's yacht, on one core.

Random legal games are recorded first and then replayed, so choosing the actions is not timed.
It needs the `benchmarks` extra.
"""

import functools
import time
from collections.abc import Callable

import gymnasium
import numpy as np
import pyspiel

from agents.system.console import say
from experiments.measuring import compare_speeds, show_speeds, take_turns
from experiments.vector_worker import GAMES, vector
from experiments.versions import TODAY, ask, release, worker

_EPISODES = 300


def single(env_id: str) -> Callable[[], float]:
    env = gymnasium.make(env_id)
    env.action_space.seed(0)
    episodes: list[list[int]] = []
    for seed in range(_EPISODES):
        (_, info), over = env.reset(seed=seed), False
        episodes.append([])
        while not over:
            episodes[-1].append(int(env.action_space.sample(mask=info.get("action_mask"))))
            _, _, over, _, info = env.step(episodes[-1][-1])

    def measure() -> float:
        seconds = 0.0
        for seed, actions in enumerate(episodes):
            env.reset(seed=seed)
            started = time.perf_counter()
            for action in actions:
                env.step(action)
            seconds += time.perf_counter() - started
        return sum(map(len, episodes)) / seconds

    return measure


def yacht() -> Callable[[], float]:
    """A step of yacht is a player's decision, with its observation and mask, and the throws that follow it."""
    game, rng = pyspiel.load_game("yacht"), np.random.default_rng(0)
    histories = []
    for _ in range(_EPISODES // 10):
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


def beside_the_release() -> None:
    asked = "general_env:Conquest-v0", {"rules": {"map": "world"}, "opponent": "self"}
    say(f"\nConquest-v0 on world, {GAMES:,} games:\n")
    with worker(release("1.0"), "vector_worker") as old, worker(TODAY, "vector_worker") as today:
        versions = {"first release": old, "today": today}
        show_speeds(take_turns({name: functools.partial(ask, one, *asked) for name, one in versions.items()}, 31))


def main() -> None:
    general = "general_env:General-v0"
    contenders = {
        "CartPole-v1": single("CartPole-v1"),
        "OpenSpiel yacht": yacht(),
        "General-v0": single(general),
        f"General-v0, {GAMES:,} games": vector(general),
        f"General-v0, {GAMES:,} games, features": vector(general, observation="features"),
        f"Yahtzee-v0, {GAMES:,} games": vector("Yahtzee-v0"),
        f"Yahtzee-v0, {GAMES:,} games, features": vector("Yahtzee-v0", observation="features"),
    }
    for env_id, name in (("Conquest-v0", "world"), ("Orders-v0", "alpine"), ("Orders-v0", "island")):
        contenders[f"{env_id} on {name}, {GAMES:,} games"] = vector(env_id, rules={"map": name}, opponent="self")
    for name in ("world", "generated-32-0", "generated-320-0"):
        envs = vector("Conquest-v1", rules={"map": name, "setup": "random"}, players=4, opponent="self")
        contenders[f"Conquest-v1 on {name}, {GAMES:,} games of four"] = envs
    compare_speeds(contenders, rounds=9)
    beside_the_release()


if __name__ == "__main__":
    main()
