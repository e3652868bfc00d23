"""The processes of one run, which play a share of the games each and average their gradients (data parallelism).

Rank 0 leads. It alone evaluates and writes, and it tells the others what to do next. Messages hold arrays and plain
data, as a checkpoint does, so reading one runs no code.
"""

import datetime
import enum
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed

from agents.learning.packing import Saved
from agents.runs.archives import read_archive, write_archive
from agents.system.errors import RunError

_PATIENCE = datetime.timedelta(days=1)  # The others wait while the leader evaluates. A lost one is noticed at once.


class Order(enum.IntEnum):
    STOP = 1
    START = 2
    ADVANCE = 3
    SNAPSHOT = 4


class LostRank(RunError):
    pass


class Ranks:
    """This process among those of its run. By default it is the only one."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size
        self.signals: list[int] = []  # Those that this process has received. The leader's gain the others'.
        self._group: Any = None

    @classmethod
    def under_torchrun(cls) -> "Ranks":
        distributed.init_process_group("gloo", timeout=_PATIENCE)
        ranks = cls(distributed.get_rank(), distributed.get_world_size())
        ranks._group = distributed.group.WORLD
        return ranks

    def meet_locally(self, file: Path) -> None:
        """Connect to the other processes of this machine, which name the same file. Only loopback is used."""
        options = distributed.ProcessGroupGloo._Options()
        options._devices = [distributed.ProcessGroupGloo.create_device(hostname="127.0.0.1")]
        options._timeout, options._threads = _PATIENCE, 1
        store = distributed.FileStore(str(file), self.size)
        self._group = distributed.ProcessGroupGloo(store, self.rank, self.size, options)

    def close(self) -> None:
        group, self._group = self._group, None
        if group is not None and group is distributed.group.WORLD:
            distributed.destroy_process_group()

    def give(self, order: Order) -> None:
        """If this is the leader, tell the others."""
        if not self.rank and self._group is not None:
            _, signal = self._exchange(order)
            if signal and not self.signals:
                self.signals.append(signal)

    def next_order(self) -> Order:
        return Order(self._exchange(0)[0])

    def average(self, values: Tensor) -> None:
        """Replace the values by their mean over the ranks."""
        if self.size > 1:
            _finish(self._group.allreduce, [values])
            values /= self.size

    def send(self, rank: int, message: Saved) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_archive(path := Path(folder, "message"), message)
            data = torch.from_numpy(np.fromfile(path, np.uint8))
        for part in (torch.tensor([len(data)]), data):
            _finish(self._group.send, [part], rank, 0)

    def receive(self, rank: int) -> Saved:
        _finish(self._group.recv, [size := torch.zeros(1, dtype=torch.int64)], rank, 0)
        _finish(self._group.recv, [data := torch.empty(int(size), dtype=torch.uint8)], rank, 0)
        with tempfile.TemporaryDirectory() as folder:
            data.numpy().tofile(path := Path(folder, "message"))
            return read_archive(path)

    def _exchange(self, order: int) -> list[int]:
        """The leader's order, and a signal that any rank has received, or 0."""
        options = distributed.AllreduceOptions()
        options.reduceOp = distributed.ReduceOp.MAX
        _finish(self._group.allreduce, [news := torch.tensor([order, *(self.signals or [0])[:1]])], options)
        return news.tolist()


def _finish(operation: Any, *arguments: Any) -> None:
    try:
        operation(*arguments).wait()
    except RuntimeError as error:
        raise LostRank("another process of this run has ended, or cannot be reached.") from error
