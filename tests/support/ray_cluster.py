"""A real Ray cluster on 127.0.0.1, which reaches nothing else.

It lives in a process of its own, this file run as a script, so that its environment is in place before Ray is imported.
`ray start` will not add a node while Ray is kept on loopback, so the nodes come from Ray's own `cluster_utils`.
"""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from support.process_trees import process_tree

_ANSWER = "cluster at "


class Cluster:
    def __init__(self, process, environment):
        self.process, self.environment = process, environment
        self.address = self._answer()

    def replace_worker(self):
        """Kills the worker node, and starts another."""
        print(file=self.process.stdin, flush=True)
        self._answer()

    def _answer(self):
        return next(line for line in self.process.stdout if line.startswith(_ANSWER)).split()[-1]


@contextlib.contextmanager
def ray_cluster():
    """A head without CPUs, and a worker with one."""
    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file the head asks the clouds' metadata services where it is, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps the nodes on loopback, on Linux too.
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "200",  # Else a killed node is missed only after 15 seconds.
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with process_tree("-m", "support.ray_cluster", env=environment, cwd=home, **pipes) as process:
            yield Cluster(process, environment)


def _serve():
    from ray import cluster_utils

    node = {"node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    head = node | {"num_cpus": 0, "include_dashboard": False}
    cluster = cluster_utils.Cluster(True, head_node_args=head, enable_token_auth=True)
    while True:
        worker = cluster.add_node(num_cpus=1, **node)
        print(_ANSWER + cluster.address, flush=True)
        if not sys.stdin.readline():
            return
        cluster.remove_node(worker, allow_graceful=False)


if __name__ == "__main__":
    _serve()
