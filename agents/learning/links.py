"""The two ways in which a run's processes reach each other: pipes on one machine, and gloo under torchrun."""

import contextlib
import datetime
import os
import socket
import time
from collections.abc import Iterator, Mapping
from multiprocessing.connection import Connection

import numpy as np
import torch
from torch import distributed

from agents.system.errors import LostRank

_SECONDS_AWAKE = 0.003  # Waking a sleeping process takes longer than most waits last.
_PATIENCE = datetime.timedelta(days=1)  # The others wait while the leader evaluates.


class Pipes:
    """By the rank at its other end, the leader has a pipe to each follower, and a follower one to the leader."""

    def __init__(self, pipes: Mapping[int, Connection]) -> None:
        self._pipes = pipes

    def add_up(self, values: np.ndarray) -> None:
        if 0 in self._pipes:
            self.send(0, values.tobytes())
            values[:] = np.frombuffer(self.receive(0), values.dtype)
            return
        for rank in self._pipes:
            values += np.frombuffer(self.receive(rank), values.dtype)
        for rank in self._pipes:
            self.send(rank, values.tobytes())

    def send(self, rank: int, data: bytes) -> None:
        with _losing_a_rank_on(OSError):
            self._pipes[rank].send_bytes(data)

    def receive(self, rank: int) -> bytes:
        pipe, until = self._pipes[rank], time.perf_counter() + _SECONDS_AWAKE
        with _losing_a_rank_on(OSError, EOFError):
            while not pipe.poll() and time.perf_counter() < until:
                pass
            return pipe.recv_bytes()


class Gloo:
    """The process group that torchrun's variables describe."""

    def __init__(self) -> None:
        self.rank, self.size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        distributed.init_process_group(
            "gloo", timeout=_PATIENCE, store=self._store(), rank=self.rank, world_size=self.size
        )

    def add_up(self, values: np.ndarray) -> None:
        with _losing_a_rank_on(RuntimeError):
            distributed.all_reduce(torch.from_numpy(values))

    def send(self, rank: int, data: bytes) -> None:
        with _losing_a_rank_on(RuntimeError):
            distributed.send(torch.tensor([len(data)]), rank)
            distributed.send(torch.frombuffer(bytearray(data), dtype=torch.uint8), rank)

    def receive(self, rank: int) -> bytes:
        with _losing_a_rank_on(RuntimeError):
            distributed.recv(size := torch.zeros(1, dtype=torch.int64), rank)
            distributed.recv(data := torch.empty(int(size), dtype=torch.uint8), rank)
        return data.numpy().tobytes()

    def close(self) -> None:
        distributed.destroy_process_group()

    def _store(self) -> distributed.Store | None:
        """Where the ranks meet, if that is on loopback and ours to host. Torch's would listen everywhere."""
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        if address[0] != "127.0.0.1" or os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":
            return None
        listener = None if self.rank else socket.create_server(address).detach()
        return distributed.TCPStore(*address, self.size, not self.rank, master_listen_fd=listener)


@contextlib.contextmanager
def _losing_a_rank_on(*kinds: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        raise LostRank("another process of this run has ended, or cannot be reached.") from error
