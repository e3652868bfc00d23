"""A replay buffer of the newest decisions."""

import numpy as np
import torch
from torch import Tensor

from agents.learning.rollout import Rollout


class ReplayBuffer:
    """A ring of rollouts' rows. It holds so many `steps` of so many `games`."""

    def __init__(self, steps: int, games: int) -> None:
        self.capacity, self.added, self._games = steps * games, 0, games
        self.columns: dict[str, Tensor] = {}  # By the name of the rollout's field.

    def add(self, rollout: Rollout) -> None:
        start, rows = self.added % self.capacity, len(rollout.actions)
        for name, values in vars(rollout).items():
            if isinstance(values, Tensor):
                self._column(name, values)[start : start + rows] = values
        self.added += rows

    def sample(self, size: int, rng: np.random.Generator) -> Rollout:
        """Rows drawn at random. If `size` is all of a full buffer, each comes once, which halves the noise."""
        is_full = self.added >= self.capacity
        if is_full and size == self.capacity:
            return Rollout(**self.columns, games=size)
        rows = torch.as_tensor(rng.integers(min(self.added, self.capacity), size=size))
        drawn = {name: column.index_select(0, rows.to(column.device)) for name, column in self.columns.items()}
        return Rollout(**drawn, games=size)

    def state_dict(self) -> dict[str, Tensor]:
        return {"added": torch.tensor(self.added)} | {name: rows[: self.added] for name, rows in self.columns.items()}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.added = int(state.pop("added"))
        stored = max(map(len, state.values()), default=0)
        if self.added % self._games or stored != min(self.added, self.capacity):  # It had another share of the games.
            self.added = stored = min(stored, self.capacity) // self._games * self._games
        for name, values in state.items():
            self._column(name, values)[:stored] = values[:stored]

    def _column(self, name: str, like: Tensor) -> Tensor:
        if name not in self.columns:
            self.columns[name] = like.new_empty(self.capacity, *like.shape[1:])
        return self.columns[name]
