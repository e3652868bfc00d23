"""Playing a rollout."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from agents.learning.envs import Ending, Env, Step
from agents.learning.observer import Observer
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.nets.network import Choice


@torch.no_grad()
def collect(
    env: Env,
    steps: int,
    act: Callable[[Positions], Choice],
    values_of: Callable[[Tensor], Tensor],
    device: torch.device,
    observer: Observer,
) -> Rollout:
    """Play `steps` moves in every game. `values_of` values the positions that are reached, but not acted in."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device)

    def joined(arrays: Iterable[np.ndarray]) -> Tensor:
        return tensor(np.concatenate(list(arrays)))

    games = len(env.masks)
    seen = [(env.observations, env.masks)]  # Before each step, and after the last.
    choices: list[Choice] = []
    results: list[Step] = []
    cut_short: dict[int, Ending] = {}  # The last positions of truncated games, by the rollout's row.
    observer.rollout_started()
    for number in range(steps):
        positions = Positions(tensor(env.observations), tensor(env.masks.copy()), env)
        recorded = env.recorded_actions()
        choice = act(positions) if recorded is None else Choice(tensor(recorded))
        step = env.step(choice.actions.cpu().numpy(), all_endings=observer.wants_endings)
        observer.stepped(positions, choice, step)
        seen.append((env.observations, env.masks))
        choices.append(choice)
        results.append(step)
        cut_short |= {number * games + row: ending for row, ending in env.endings.items() if step.truncated[row]}

    # Each row's next position is the row one step later. The env has replaced a truncated game, so that is put back.
    observations, masks = map(joined, zip(*seen, strict=True))
    next_observations, next_masks = observations[games:], masks[games:]
    if cut_short:
        next_observations, next_masks = next_observations.clone(), next_masks.clone()
        next_observations[list(cut_short)] = joined(ending.observation[None] for ending in cut_short.values())
        next_masks[list(cut_short)] = joined(ending.mask[None] for ending in cut_short.values())

    values, next_values = _joined_if_given([choice.values for choice in choices]), None
    if values is not None:
        next_values = torch.cat([values[games:], values_of(next_observations[-games:])])
        if cut_short:
            next_values[list(cut_short)] = values_of(next_observations[list(cut_short)])

    rollout = Rollout(
        observations=observations[:-games],
        masks=masks[:-games],
        actions=torch.cat([choice.actions for choice in choices]),
        seat_rewards=joined(env.reward_scale * step.rewards for step in results),
        next_observations=next_observations,
        next_masks=next_masks,
        terminated=joined(step.terminated for step in results),
        truncated=joined(step.truncated for step in results),
        passed=joined(step.passed for step in results),
        players=joined([env.players] * steps),
        games=games,
        log_probs=_joined_if_given([choice.log_probs for choice in choices]),
        seat_values=values,
        next_seat_values=next_values,
    )
    observer.rollout_ended(rollout)
    return rollout


def _joined_if_given(steps: list[Tensor | None]) -> Tensor | None:
    given = [step for step in steps if step is not None]
    return torch.cat(given) if given else None
