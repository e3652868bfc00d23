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
    steps_a_game: int,
    act: Callable[[Positions], Choice],
    bootstrap: Callable[[Tensor], Tensor],
    device: torch.device,
    observer: Observer,
) -> Rollout:
    """Play that many moves in every game. `bootstrap` values the positions that are reached, but not acted in."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device)

    def joined(arrays: Iterable[np.ndarray]) -> Tensor:
        return tensor(np.concatenate(list(arrays)))

    games = len(env.masks)
    seen = [(env.observations, env.masks)]  # Before each step, and after the last.
    out, forecasts = [env.seats_out()], []
    choices: list[Choice] = []
    results: list[Step] = []
    final_positions: dict[int, Ending] = {}  # Of truncated games, by the rollout's row.
    observer.rollout_started()
    for number in range(steps_a_game):
        positions = Positions(tensor(env.observations), tensor(env.masks.copy()), env)
        recorded = env.recorded_actions()
        choice = act(positions) if recorded is None else Choice(tensor(recorded))
        step = env.step(choice.actions.cpu().numpy(), all_endings=observer.wants_endings)
        observer.stepped(positions, choice, step)
        seen.append((env.observations, env.masks))
        out.append(env.seats_out())
        forecasts.append(env.forecasts())
        choices.append(choice)
        results.append(step)
        final_positions |= {number * games + row: ending for row, ending in env.endings.items() if step.truncated[row]}

    # These have (steps + 1) * games rows, so a row's next position lies `games` rows further on.
    observations, masks = map(joined, zip(*seen, strict=True))
    next_observations, next_masks = observations[games:], masks[games:]
    truncated_rows = list(final_positions)
    if truncated_rows:  # There the env has gone on to a new game, but we bootstrap from the old one's last position.
        next_observations, next_masks = next_observations.clone(), next_masks.clone()
        next_observations[truncated_rows] = joined(ending.observation[None] for ending in final_positions.values())
        next_masks[truncated_rows] = joined(ending.mask[None] for ending in final_positions.values())

    seats_out, next_forecasts = (
        _joined_if_given([None if array is None else tensor(array) for array in steps]) for steps in (out, forecasts)
    )
    values, next_values = _joined_if_given([choice.values for choice in choices]), None
    if values is not None:
        next_values = torch.cat([values[games:], bootstrap(next_observations[-games:])])
        if truncated_rows:
            next_values[truncated_rows] = bootstrap(next_observations[truncated_rows])
        if seats_out is not None and seats_out.shape[1] == values.shape[1]:  # Such a seat has had its last reward.
            values, next_values = values * ~seats_out[:-games], next_values * ~seats_out[games:]

    rollout = Rollout(
        observations=observations[:-games],
        masks=masks[:-games],
        actions=torch.cat([choice.actions for choice in choices]),
        seat_rewards=joined(env.reward_scale * step.rewards for step in results),
        next_observations=next_observations,
        next_masks=next_masks,
        terminated=joined(step.terminated for step in results),
        truncated=joined(step.truncated for step in results),
        seats_advanced=joined(step.seats_advanced for step in results),
        players=joined([env.players] * steps_a_game),
        games=games,
        log_probs=_joined_if_given([choice.log_probs for choice in choices]),
        seat_values=values,
        next_seat_values=next_values,
        seats_out=None if seats_out is None else seats_out[:-games],
        next_forecasts=None if next_forecasts is None else env.reward_scale * next_forecasts.float(),
    )
    observer.rollout_ended(rollout)
    return rollout


def _joined_if_given(steps: list[Tensor | None]) -> Tensor | None:
    given = [step for step in steps if step is not None]
    return torch.cat(given) if given else None
