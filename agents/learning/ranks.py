"""The processes of one run, which play a share of the games each and average their gradients (data parallelism).

Rank 0 leads. It alone evaluates and writes, and it tells the others what to do next. Messages hold arrays and plain
data, as a checkpoint does, so reading one runs no code.
"""

import enum
import tempfile
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from agents.learning.packing import Saved
from agents.runs.archives import read_archive, write_archive


class Order(enum.IntEnum):
    STOP = 1
    START = 2
    ADVANCE = 3
    SNAPSHOT = 4


class Link(Protocol):
    """How the ranks reach each other. Messages go only to and from the leader."""

    def add_up(self, values: np.ndarray) -> None:
        """Replace the values by their sum over the ranks, which is the same in each to the last bit."""

    def send(self, rank: int, data: bytes) -> None: ...
    def receive(self, rank: int) -> bytes: ...


class Ranks:
    """This process among those of its run. By default it is the only one."""

    link: Link

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size
        self.signals: list[int] = []  # Those that this process has received, or else another.

    def give(self, order: Order) -> None:
        """If this is a leader, tell the others."""
        if self.size > 1 and not self.rank:
            self._exchange(order)

    def next_order(self) -> Order:
        return Order(self._exchange(0))

    def average(self, values: Tensor) -> None:
        """Replace the values by their mean over the ranks."""
        self.link.add_up(array := values.numpy(force=True))
        torch.div(torch.from_numpy(array).to(values.device), self.size, out=values)

    def send(self, rank: int, message: Saved) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_archive(path := Path(folder, "message"), message)
            self.link.send(rank, path.read_bytes())

    def receive(self, rank: int) -> Saved:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "message")).write_bytes(self.link.receive(rank))
            return read_archive(path)

    def _exchange(self, order: int) -> int:
        """Returns the leader's order, and passes on a signal that any rank has received."""
        news = np.zeros(1 + self.size, np.int64)
        news[0], news[1 + self.rank] = order, self.signals[0] if self.signals else 0
        self.link.add_up(news)
        if news[1:].any() and not self.signals:
            self.signals.append(int(news[1:].max()))
        return int(news[0])
