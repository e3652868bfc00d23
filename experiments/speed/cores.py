"""One run on two cores, beside two separate runs. For Linux, whose loopback interface it names."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_STEPS_A_CORE = {"conquest-v1": 800_000, "quickstart": 2_000_000}
_FEW_EVALUATIONS = "evaluation.steps=100M", "evaluation.games=2", "evaluation.final_games=2"

CONFIGS = list(_STEPS_A_CORE)


def start_node(meeting: Path, nodes: int, *words: str, **options: Any) -> subprocess.Popen[Any]:
    """One of torchrun's nodes, on this machine. By its defaults, torchrun would listen on every interface."""
    rendezvous = "--rdzv-backend", "c10d", "--rdzv-conf", "store_type=file", "--rdzv-endpoint", str(meeting)
    flags = "--nnodes", str(nodes), "--nproc-per-node", "1", "--local-addr", "127.0.0.1", *rendezvous
    on_loopback = {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1", "GLOO_SOCKET_IFNAME": "lo"}
    command = [sys.executable, "-m", "torch.distributed.run", *flags, "-m", "agents.train", *words]
    return subprocess.Popen(command, env=os.environ | on_loopback, **options)


def speeds_on_two_cores(config: str, seed: int) -> dict[str, float]:
    """Steps a second, by the runs' own clocks, which leave out the start and the evaluations."""
    steps, quiet = _STEPS_A_CORE[config], {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:

        def words(out: str, threads: int, cores: int, seed: int = seed) -> list[str]:
            overrides = f"total_steps={cores * steps}", f"threads={threads}", f"seed={seed}", *_FEW_EVALUATIONS
            return ["--config", config, "--out", f"{folder}/{out}", *overrides]

        def start(own: list[str]) -> subprocess.Popen[Any]:
            return subprocess.Popen([sys.executable, "-m", "agents.train", *own], **quiet)  # type: ignore[call-overload]

        def speed(processes: list[subprocess.Popen[Any]], *outs: str) -> float:
            if any([process.wait() for process in processes]):  # noqa: C419 (each is waited for)
                raise SystemExit(f"training {config} failed")
            summaries = [json.loads(Path(folder, out, "summary.json").read_text()) for out in outs]
            return sum(summary["steps"] / summary["seconds"] for summary in summaries)

        return {
            "two separate runs": speed([start(words("a", 1, 1)), start(words("b", 1, 1, seed + 1000))], "a", "b"),
            "threads=2": speed([start(words("c", 2, 2))], "c"),
            "two torchrun nodes": speed(
                [start_node(Path(folder, "meeting"), 2, *words("d", 1, 2), **quiet) for _ in "ab"], "d"
            ),
        }
