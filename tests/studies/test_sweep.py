import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import ROOT, files, tiny_config, weights
from support.process_trees import is_running, process_tree
from support.processes import wait_for
from support.ray_cluster import ray_cluster

from agents.lookup.names import SHIPPED
from agents.runs.folder import RunFolder
from agents.studies import local_workers
from agents.studies.runner import Runner
from agents.studies.study import Study
from agents.studies.tuning import corner_jobs
from agents.sweep import main
from agents.train import train
from general_env.errors import UserError

OUT = Path("runs/s")


@pytest.fixture(autouse=True)
def base():
    Path("study").mkdir()
    Path("study/base.json").write_text(json.dumps(tiny_config()))


@pytest.fixture
def one_core(monkeypatch, warm_children):
    monkeypatch.setattr(local_workers, "cpu_count", lambda: 1)


def study(text):
    Path("study/s.yaml").write_text("base: base.json\n" + text)
    return "study/s.yaml"


def test_variants_cross_the_grid_on_every_seed():
    text = "seeds: [3, 4]\noverrides: {threads: 2}\ngrid: {algo: [ppo, dqn]}\n"
    text += "variants: {plain: , two words: {network.width: 8}}"
    jobs = {job.name: job.plan.config for job in Study(study(text), OUT).grid_jobs()}
    assert list(jobs) == [
        f"{name},algo={algo}/seed-{seed}"
        for name in ("plain", "two-words")
        for algo in ("ppo", "dqn")
        for seed in (3, 4)
    ]
    config = jobs["two-words,algo=dqn/seed-4"]
    assert (config.algo, config.seed, config.threads, config.network.width, config.total_steps) == (
        "dqn",
        4,
        2,
        8,
        1280,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: [1]", "line 2: unknown key 'seed'. Did you mean 'seeds'"),
        ("grid:\n  network.widht: [1, 2]", "line 3: unknown key 'widht'"),
        ("grid:\n  ppo.gamma:\n  - 1\n  - 2", "line 5: ppo.gamma is out of range"),
        ("grid: {seed: [1, 2]}", "belong under 'seeds'"),
        ("grid: {threads: [1, 1]}", "share the folder"),
        ("overrides: {env.opponent: mine.py}", "never run because a file names it"),
        ("grid: {threads: [1]}\nsearch: {trials: 1, space: {threads: [1]}}", "either a search, or a grid"),
        ("search:\n  trials: 2\n  space:\n    ppo.gamma: {low: 0.5, high: 2}", "line 5: ppo.gamma is out of range"),
        ("search: {trials: 1M, space: {threads: [1]}}", "the limit is 10,000"),
    ],
)
def test_a_bad_study_is_refused_before_anything_runs(text, message):
    with pytest.raises(UserError, match=message):
        main(["--config", study(text)])
    assert not Path("runs").exists()


@pytest.mark.parametrize("path", sorted((ROOT / "experiments/studies").glob("*.yaml")), ids=lambda path: path.name)
def test_our_own_studies_are_valid(path):
    ours = Study(str(path), OUT)
    jobs = corner_jobs(ours) if ours.file.search else ours.grid_jobs()
    assert len({job.plan.config.total_steps for job in jobs}) == 1  # Its settings are compared at equal length.


def test_runs_share_the_cores(monkeypatch):
    monkeypatch.setattr(local_workers, "cpu_count", lambda: 5)
    for threads, slots in ((1, 5), (2, 2), (8, 1)):
        plans = [job.plan for job in Study(study(f"grid: {{threads: [{threads}]}}"), OUT).grid_jobs()]
        monkeypatch.setattr(local_workers, "usable_memory", lambda: 10**10)
        assert local_workers.LocalWorkers(plans).slots == slots
        monkeypatch.setattr(local_workers, "usable_memory", lambda: 10**9)
        assert local_workers.LocalWorkers(plans).slots == 1


def test_a_failure_spares_the_others_and_a_rerun_does_only_what_changed(command, trained_run, one_core):
    status, _, error = command(
        "sweep", "--config", study("variants: {bad: {device: 'cuda:99'}, a: , b: {total_steps: 128}}")
    )
    assert status == 1
    assert "bad/seed-0: device 'cuda:99' is not available" in error
    assert weights("runs/s/a/seed-0") == weights(trained_run)
    kept, outdated = files("runs/s/a"), weights("runs/s/b/seed-0")
    status, out, _ = command("sweep", "--config", study("variants: {a: , b: {total_steps: 256}}"))
    assert (status, files("runs/s/a")) == (0, kept)
    assert "2 runs, of which 1 were finished before" in out
    assert json.loads(Path("runs/s/b/seed-0/summary.json").read_text())["steps"] == 256
    assert weights(next(Path("runs/s/.replaced").glob("*/b/seed-0"))) == outdated


def test_a_run_counts_while_it_began_from_the_named_agent_or_one_that_this_replaces():
    def job(start):
        return Study(study(f"overrides: {{init_from: {start}}}"), OUT).grid_jobs()[0]

    begun, runner = job("ppo"), Runner(Study("study/s.yaml", OUT), None)
    (folder := OUT / begun.name).mkdir(parents=True)
    begun.plan.write_to(RunFolder(folder))
    summary = RunFolder(folder / "init_from").summary() | {"config": begun.plan.config.as_data()}
    (folder / "summary.json").write_text(json.dumps(summary))
    assert (runner.is_outdated(begun), runner.is_outdated(job("dqn"))) == (False, True)
    better = Path(shutil.copytree(SHIPPED / "General-v0/dqn", "study/better"))
    summary = RunFolder(better).summary() | {"replaces": RunFolder(folder / "init_from").lineage()}
    (better / "summary.json").write_text(json.dumps(summary))
    assert not runner.is_outdated(job("better"))
    (folder / "summary.json").write_text('{"format": 99}')
    assert not runner.train(begun, 1)
    assert "format 99" in runner.failures[begun.name]
    assert folder.exists()


def test_a_run_counts_when_the_agent_that_it_began_from_is_replaced_by_one_that_reads_more():
    def job(start, more=""):
        Path("study/s.yaml").write_text(f"base: conquest-v1\noverrides: {{init_from: {start}, {more}}}")
        return Study("study/s.yaml", OUT).grid_jobs()[0]

    begun, runner = job(SHIPPED / "Conquest-v1/selfplay/init_from"), Runner(Study("study/s.yaml", OUT), None)
    (folder := OUT / begun.name).mkdir(parents=True)
    begun.plan.write_to(RunFolder(folder))
    summary = RunFolder(folder / "init_from").summary() | {"config": begun.plan.config.as_data()}
    (folder / "summary.json").write_text(json.dumps(summary))
    assert (begun.plan.config.env.observation, job("selfplay").plan.config.env.observation) == ("features", "threats")
    assert not runner.is_outdated(job("selfplay"))
    assert runner.is_outdated(job("selfplay", "env.observation: threats"))


def test_a_search_prunes_a_hopeless_trial_and_goes_on_where_it_was(command, one_core):
    def search(trials):
        space = "{optimizer.learning_rate: {low: 1e-4, high: 1e-2, log: true}, network.width: [4, 8]}"
        text = f"overrides: {{total_steps: 512, evaluation.steps: 128}}\nsearch: {{trials: {trials}, space: {space}}}"
        assert command("sweep", "--config", study(text))[0] == 0
        return {path: json.loads(path.read_text()) for path in sorted(Path("runs/s").glob("*/trial.json"))}

    first = search(3)
    for path, record in first.items():
        assert (record["state"], list(record["scores"])) == ("COMPLETE", ["1", "2", "3", "4"])
        assert f"width: {record['values']['network.width']}" in (path.parent / "seed-0/config.yaml").read_text()
        path.write_text(json.dumps(record | {"scores": dict.fromkeys("1234", 1000)}))  # Nothing can keep up with these.
    *earlier, last = search(4).values()
    assert [record["values"] for record in earlier] == [record["values"] for record in first.values()]
    assert last["values"] not in [record["values"] for record in earlier]
    assert (last["state"], list(last["scores"])) == ("PRUNED", ["1"])
    assert json.loads(Path("runs/s/trial-003/seed-0/summary.json").read_text())["steps"] == 128


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_stopping_a_study_saves_its_runs_and_leaves_no_trainer(number):
    text = "overrides: {env.rules: mini, total_steps: 1e9, checkpoint_steps: 1e9, evaluation.steps: 1e9, log_steps: 1}"
    with process_tree("-m", "agents.sweep", "--config", study(text)) as sweep:
        wait_for(Path("runs/s/base/seed-0/events.out.tfevents.000001").exists)
        wait_for(lambda: Path("runs/s/base/seed-0/events.out.tfevents.000001").stat().st_size > 8000)
        trainers = sweep.children()
        sweep.send_signal(number)
        wait_for(lambda: not any(map(is_running, [sweep, *trainers])))
    assert json.loads(Path("runs/s/base/seed-0/summary.json").read_text())["steps"] > 0


def test_a_ray_cluster_that_loses_a_worker_brings_back_the_same_run(short_evaluations):
    Path("study/house.yaml").write_text("rolls: 1")
    with ray_cluster() as cluster:
        words = "-m", "agents.sweep", "--config", study("overrides: {env.rules: house.yaml}"), "--ray", cluster.address
        with process_tree(*words, env=cluster.environment, stderr=subprocess.PIPE, text=True) as sweep:
            wait_for(lambda: Path("runs/s/base/seed-0").exists() or sweep.poll() is not None)
            listening = [
                link.laddr.ip
                for member in cluster.process.children(recursive=True)
                for link in member.net_connections()
                if link.status == "LISTEN"
            ]
            assert json.loads(Path("runs/s/base/seed-0/summary.json").read_text())["steps"] < 1280
            cluster.replace_worker()
            assert sweep.wait(200) == 0, sweep.stderr.read()
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert weights("runs/s/base/seed-0") == weights(train("study/base.json", overrides={"env.rules.rolls": 1}))
