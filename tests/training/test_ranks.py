"""One run in several processes: by `threads`, and under torchrun."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from support import tiny_config, trainer_for, weights
from support.processes import finish, start, wait_for
from support.runs import edit_summary, quick_config, summary_of, train_in_two_parts

from agents.config.sharing import share_of
from agents.learning.ranks import Ranks
from agents.nets.optimizer import gradient_step
from agents.plugins import Algorithm, register
from agents.runs.folder import RunFolder
from agents.studies.study import Study
from agents.train import resume, train
from agents.training.building import make_trainer
from agents.training.plan import plan_new_run, plan_resumed_run
from agents.training.team import Team
from experiments.speed.cores import start_node

pytestmark = pytest.mark.usefixtures("short_evaluations")
ENDLESS = tiny_config(env={"rules": "mini"}, total_steps=10**9, checkpoint_steps=2048)


def followers_dice(run):
    checkpoint = RunFolder(Path(run)).newest_checkpoint()
    return [own["env"]["matches"]["state"]["dice"] for own in (checkpoint, *checkpoint["followers"].values())]


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_each_process_plays_games_of_its_own_and_the_run_resumes_exactly(algo, warm_children, trained_run):
    config = quick_config(algo, threads=2, env={"rules": {}, "opponent": ["self", str(trained_run)]})
    whole = train(config)
    leaders, followers = followers_dice(whole)
    assert len(leaders) == len(followers) == 4 and (leaders != followers).any()
    assert (summary_of(whole)["processes"], summary_of(whole)["steps"]) == (2, config["total_steps"])
    assert weights(train_in_two_parts(config, config["total_steps"] // 2)) == weights(whole)


def test_a_follower_leaves_no_files_behind(monkeypatch, tmp_path, trained_run):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    train(quick_config(threads=2, env={"rules": {}, "opponent": str(trained_run)}))
    assert not list(scratch.rglob("*.safetensors"))


def test_a_run_goes_on_with_another_number_of_processes(warm_children, capfd):
    folder = train(config := quick_config("dqn"))
    for stage, threads in enumerate((2, 1), start=2):
        resume(folder, overrides={"threads": threads, "total_steps": stage * config["total_steps"]})
        assert "dealt anew" in capfd.readouterr().err
        assert [len(dice) for dice in followers_dice(folder)] == [8 // threads] * threads


class Mirror:
    """Stands for a second process whose values are always so much larger."""

    def __init__(self, more):
        self.more = more

    def add_up(self, values):
        values += (values + self.more) * (values.dtype == np.float32)


def pair(more):
    ranks = Ranks(0, 2)
    ranks.link = Mirror(more)
    return ranks


def test_the_step_follows_the_mean_gradient():
    weight = torch.zeros(2, requires_grad=True)
    gradient_step(torch.optim.SGD([weight], 1), weight @ torch.tensor([1.0, 3.0]), 100, pair(2).average)
    assert weight.tolist() == [-2, -4]


def test_weights_that_drift_apart_are_an_error():
    with pytest.raises(ValueError, match="without `descend`"):
        make_trainer(plan_new_run(quick_config()), ranks=pair(1)).advance()


def test_the_processes_share_the_games_and_each_minibatch():
    config = plan_new_run("quickstart").config
    shares = [share_of(config, rank, 4) for rank in range(4)]
    assert {(share.env.num_envs, share.settings.batch_size) for share in shares} == {(500, 500)}
    assert len({share.seed for share in shares}) == 4
    with pytest.raises(ValueError, match="a multiple of 3"):
        Team(plan_new_run("quickstart"), Ranks(0, 3))


@pytest.mark.parametrize(("cores", "steps", "threads"), [(1, "6M", 1), (3, "6M", 2), (64, "6M", 4), (64, "4k", 1)])
def test_auto_takes_the_cores_that_help(cores, steps, threads, monkeypatch):
    monkeypatch.setattr("agents.config.sharing.cpu_count", lambda: cores)
    monkeypatch.setattr("agents.config.sharing.usable_memory", lambda: 10**11)
    assert plan_new_run("quickstart", {"total_steps": steps}).config.threads == threads
    assert Study({"seeds": [0]}, Path("out")).grid_jobs()[0].plan.config.threads == 1


@pytest.mark.parametrize(
    ("overrides", "processes"),
    [(["threads=4"], 4), (["threads=8", "ppo.batch_size=12"], 4), (["threads=4", "network.width=1024"], 1)],
)
def test_the_shares_are_equal_and_a_large_network_is_left_free_for_a_gpu(overrides, processes):
    assert plan_new_run("quickstart", overrides).processes == processes


def test_more_processes_than_fit_in_memory_are_refused():
    with pytest.raises(ValueError, match="further processes: lower threads"):
        plan_new_run("quickstart", ["threads=1000"]).require_room()


def test_a_run_whose_threads_shared_one_process_keeps_to_that():
    folder = train(quick_config())
    edit_summary(folder, config=summary_of(folder)["config"] | {"threads": 2})
    (config := folder / "config.yaml").write_text(config.read_text().replace("threads: 1", "threads: 2"))
    assert plan_resumed_run(RunFolder(folder), ["total_steps=256"]).processes == 1


def test_a_users_algorithm_keeps_its_threads_in_one_process(own_registry):
    register("algo", "idle", type("Idle", (Algorithm,), {"update": lambda self, rollout: None}))
    assert [plan_new_run({"algo": algo, "threads": 2}).processes for algo in ("ppo", "idle")] == [2, 1]


def test_ppo_can_keep_to_the_moves_with_large_advantages():
    ppo = trainer_for(tiny_config(ppo={"kept_share": 0.25})).algorithm
    kept = ppo.kept_rows(torch.tensor([0.01, -1, 0.01, 0.01]).repeat(500))
    assert len(set(kept)) == 500 and np.mean(kept % 4 == 1) > 0.95


def has_checkpoint():
    return Path("run/summary.json").exists() and summary_of("run")["steps"] > 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_a_follower_stops_the_run_at_a_checkpoint(number):
    Path("c.json").write_text(json.dumps(ENDLESS))
    leader = start("--config", "c.json", "--out", "run", "threads=2")
    wait_for(lambda: has_checkpoint() or not leader.is_alive())
    (follower,) = (one for one in psutil.Process(leader.pid).children() if "popen_loky" in " ".join(one.cmdline()))
    follower.send_signal(number)
    status, output = finish(leader)
    assert (status, "Saved at step" in output) == ((143, True) if number == signal.SIGTERM else (1, False))
    assert number == signal.SIGTERM or "another process of this run has ended" in output
    assert RunFolder(Path("run")).newest_checkpoint()["steps"] == summary_of("run")["steps"] > 0


def test_two_torchrun_nodes_train_one_run_on_loopback_and_a_stop_reaches_both():
    Path("c.json").write_text(json.dumps(ENDLESS))
    with Path("log").open("w") as log:
        words = "--config", "c.json", "--resume", "run"
        nodes = [start_node(Path("meeting").absolute(), 2, *words, stdout=log, stderr=subprocess.STDOUT) for _ in "ab"]
    try:
        wait_for(lambda: has_checkpoint() or any(node.poll() is not None for node in nodes))
        ranks = [rank for node in nodes for rank in psutil.Process(node.pid).children()]
        everyone = [*ranks, *(psutil.Process(node.pid) for node in nodes)]
        assert {end.laddr.ip for process in everyone for end in process.net_connections()} <= {
            "127.0.0.1",
            "::ffff:127.0.0.1",
        }
        os.kill(next(rank.pid for rank in ranks if rank.environ()["RANK"] == "1"), signal.SIGUSR1)
        assert all(node.wait(60) for node in nodes)
    finally:
        for node in (node for node in nodes if node.poll() is None):
            for process in [*psutil.Process(node.pid).children(), node]:
                process.kill()
    assert Path("log").read_text().count("Stopped by SIGUSR1. Saved at step") == 1
    assert len(followers_dice("run")) == summary_of("run")["processes"] == 2
