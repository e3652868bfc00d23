"""A rollout: a few steps of every game, and their advantages.

Values and rewards have a column for each of the "valued seats". In self-play for three or more, those are all seats:
the mover's first, then the others' in turn order. Otherwise there is one, the mover's. That holds in self-play for two
as well, if the rival's value is minus the mover's. It is, except in a game for stakes that do not add up to 0.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from general_env.errors import UserError


@dataclass(frozen=True)
class Rollout:
    """Tensors with a row for each decision: the first step of all games, then the second step, and so on.

    The positions and the next positions share their memory, so change neither in place.
    """

    observations: Tensor  # (rows, inputs)
    masks: Tensor  # (rows, actions)
    actions: Tensor  # (rows,)
    seat_rewards: Tensor  # (rows, valued seats), multiplied by the game's `reward_scale`.
    next_observations: Tensor  # As the next mover sees them. After a game has terminated, they are a new game's.
    next_masks: Tensor
    terminated: Tensor  # (rows,): the move ended the game.
    truncated: Tensor  # (rows,): the game was cut short, so the next position's value still counts.
    seats_advanced: (
        Tensor  # (rows,): by how many seats the turn moved on. It is 0 at a game's end, and outside self-play.
    )
    players: Tensor  # (rows,): how many seats the game has.
    games: int  # How many games there are, and so how many rows each step has.
    # These are there if `act` gave them. They are the network's at the time of play.
    log_probs: Tensor | None = None  # (rows,)
    seat_values: Tensor | None = None  # (rows, valued seats)
    next_seat_values: Tensor | None = None  # Of the next positions, with the next mover's first.
    # These are there if the game has them.
    seats_out: Tensor | None = None  # (rows, valued seats): those that have fallen. Their values are fixed at 0.
    next_forecasts: Tensor | None = None  # As `next_seat_values`, by the game's rule of thumb.

    def td_targets(self, next_values: Tensor, gamma: float) -> Tensor:
        """(rows, valued seats): each seat's reward, plus its discounted value of the next position if there is one."""
        next_values = to_previous_mover(next_values, self.seats_advanced, self.players)
        return self.seat_rewards + gamma * ~self.terminated[:, None] * next_values

    def seat_advantages(self, gamma: float, gae_lambda: float, forecast_share: float = 0.0) -> Tensor:
        """(rows, valued seats): generalised advantage estimates (Schulman et al., 2016) for each seat.

        With a `forecast_share`, it is as if each move ended the game with that chance, and paid the forecasts.
        """
        values, next_values = self._require_values()
        if forecast_share and self.next_forecasts is not None:  # After a truncation, they are a new game's.
            next_values = next_values.lerp(self.next_forecasts, forecast_share * ~self.truncated[:, None])
        td_errors = self.td_targets(next_values, gamma) - values
        if self.seats_out is not None and self.seats_out.shape == values.shape:  # Also where a game is truncated.
            td_errors = td_errors * ~self.seats_out
        decays = gamma * gae_lambda * (1 - forecast_share) * ~(self.terminated | self.truncated)[:, None]
        # From (rows, ...) to (steps, games, ...).
        advantages, decays, seats_advanced, players = (
            column.unflatten(0, (-1, self.games)) for column in (td_errors, decays, self.seats_advanced, self.players)
        )
        for t in reversed(range(len(advantages) - 1)):
            advantages[t] += decays[t] * to_previous_mover(advantages[t + 1], seats_advanced[t], players[t])
        return advantages.flatten(0, 1)

    # PPO and DQN need no more. The rest gives the mover's side alone, as (rows,), to users' rules with one value.

    def advantages(self, gamma: float = 1.0, gae_lambda: float = 0.0) -> Tensor:
        """The mover's generalised advantage estimates. With `values` added, they are the returns."""
        return self.seat_advantages(gamma, gae_lambda)[:, 0]

    @property
    def values(self) -> Tensor:
        return self._require_values()[0][:, 0]

    @property
    def follows(self) -> Tensor:
        """What the next mover's value counts for, so that `rewards + follows * next_value` is a TD target.

        It is 1 where the mover goes on, -1 where the turn passed to the only rival, and 0 at the end of a game. Among
        more seats it is 0 where the turn passed, and `rewards` holds what the mover can expect from there.
        """
        if self.seat_rewards.shape[1] == 1:
            return torch.where(self.seats_advanced > 0, -1.0, 1.0) * ~self.terminated
        return ((self.seats_advanced == 0) & ~self.terminated).float()

    @property
    def rewards(self) -> Tensor:
        """The mover's. Where `follows` cannot count the next position's value, that is added here, undiscounted."""
        if self.seat_rewards.shape[1] == 1:
            return self.seat_rewards[:, 0]
        return torch.where(
            self.seats_advanced > 0, self.td_targets(self._require_values()[1], 1)[:, 0], self.seat_rewards[:, 0]
        )

    def _require_values(self) -> tuple[Tensor, Tensor]:
        if self.seat_values is None or self.next_seat_values is None:
            raise UserError("this rollout has no values, since it comes from a dataset or `act` gave none")
        return self.seat_values, self.next_seat_values


def to_previous_mover(values: Tensor, seats_advanced: Tensor, players: Tensor) -> Tensor:
    """Rotate the next positions' (rows, valued seats) values, so that column 0 is the seat that just moved.

    With three seats, after A has passed the turn to B, [B, C, A] becomes [A, B, C].
    """
    if values.shape[1] == 1:  # If the turn passed, this is the only rival's value.
        return torch.where(seats_advanced[:, None] > 0, -values, values)
    # In a mix, a game may have fewer seats than there are columns. Its values then repeat.
    columns = torch.arange(values.shape[1], device=values.device)
    return values.gather(1, (columns - seats_advanced[:, None]) % players[:, None])
