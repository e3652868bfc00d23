"""Makes release-1.1/, which stands for what users stored with that release. Never make it again.

The files in release-1.1/code/ stand for what they wrote, and are its input. It runs on that release alone, whose
internals and test helpers it uses:

    git worktree add ../release b197023 && make -C ../release test
    PYTHONPATH=../release/tests ../release/.venv/bin/python tests/promises/record_release_1_1.py
"""

import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import seeded_play
import torch
from agents.runs.custom_code import CustomCode
from record_table_1_1 import SHORT_YAHTZEE, record_table
from recording import command, drop_older_checkpoints, record_interface, record_report, save_model, write_json
from released import RELEASES, SCRIPT, register_parts, trained_agent, training_parts
from seeded_play import agents_moves, models_moves
from stable_baselines3.common.callbacks import BaseCallback
from support import ROOT, curve

from agents.logger import RunLogger
from agents.registry import load_agent
from agents.runs.folder import RunFolder
from agents.system.errors import Interrupted
from agents.system.user_code import run_file
from agents.train import resume, train
from agents.training.launch import resume_run, start_run
from agents.training.plan import plan_new_run, plan_resumed_run

COMMIT, RELEASE = "b197023", RELEASES["1.1"]
STOP, END = 256, 384

# Runs share their rules, since a process measures the baselines once for each.
SOLO = {"env.rules": "mini"}
YAHTZEE = {"env.id": "Yahtzee-v0", "env.rules": SHORT_YAHTZEE}
DUEL = SOLO | {"env.opponent": "self"}
TRIO = DUEL | {"env.players": 3}
CLIMB = {"env.id": "Climb-v0", "env.rules": {"top": 15}, "env.opponent": "self"}
PPO = {"ppo.rollout_steps": 8, "ppo.batch_size": 32}
DQN = {"algo": "dqn", "dqn.replay_steps": 5, "dqn.batch_size": 16, "dqn.tau": 0.2}
GRAPH = PPO | {"network.kind": "graph", "env.opponent": "self"}
CONQUEST = {"map": "isles", "setup": "random", "max_turns": 4}
MIX = [
    {"players": 2, "map": "generated-8..10-1..99", "max_turns": 2},
    {"players": 3, "map": "generated-9..12-100..199", "max_turns": "3..4", "starting_extra": 0},
]
POOL = {"env.opponent": ["self", "past", "heuristic", "folders/duel"], "env.past_selves": 2, "env.past_steps": 128}
REGISTERED = {"env.observation": "tallies", "env.wrappers": ["root"], "network.policy": "slim"}
EVERY_UPDATE = {"log_steps": 64}
# Each run's keys. Three layers give the optimiser matrices of one shape, which could be mixed up.
RUNS = {
    "yahtzee": PPO | {"env.id": "Yahtzee-v0", "env.rules": {"rolls": 1}, "network.depth": 3},
    "finished-ppo": SOLO | PPO,
    "finished-dqn": SOLO | DQN,
    "extended": YAHTZEE | PPO | {"ppo.log_barrier": 0.5, "precision": "bfloat16", "label": "in two stages"},
    "pending": SOLO | PPO | {"optimizer.muon": False},
    "duel": DUEL | PPO,
    "pool": DUEL | PPO | POOL | {"init_from": "folders/duel"},
    "three-ppo": TRIO | PPO,
    "three-dqn": TRIO | DQN,
    "graph": GRAPH | {"env.id": "Orders-v0", "env.rules": {"map": "island", "rounds": 1}},
    "mix": GRAPH | {"env.id": "Conquest-v1", "env.rules": CONQUEST, "env.mix": MIX, "env.num_envs": 2},
    "own-parts": SOLO | PPO,
    "registered": SOLO | PPO | REGISTERED | {"callbacks": ["steps-seen"]},
    "dqn-policy": SOLO | DQN | {"network.policy": "slim-q"},
    "rule-with-state": DUEL | EVERY_UPDATE | {"algo": "keeper", "keeper.rollout_steps": 8, "keeper.tau": 0.5},
    "rule-that-chooses": SOLO | {"algo": "explorer", "explorer.epsilon": 0.5},
    "stock-ppo": SOLO | {"algo": "stock-ppo", "stock-ppo.n_epochs": 2},
    "stock-dqn": SOLO | {"algo": "stock-dqn", "stock-dqn.target_update_interval": 96},
    "script": SOLO | EVERY_UPDATE | {"algo": "reinforce", "reinforce.rollout_steps": 8, "env.observation": "with-sum"},
    "own-game": PPO | CLIMB | {"network.width": 8, "optimizer.learning_rate": 1e-4},  # Else it soon only ever climbs.
}
# The file in code/ that registers a run's parts.
CODE = {
    "registered": "own_parts.py",
    "dqn-policy": "own_parts.py",
    "rule-with-state": "own_algorithms.py",
    "rule-that-chooses": "own_algorithms.py",
    "stock-ppo": "own_algorithms.py",
    "stock-dqn": "own_algorithms.py",
    "script": SCRIPT,
    "own-game": "own_game.py",
}
# Where a graph network also plays, though it never trained there.
ELSEWHERE = {
    "graph": {"rules": {"map": "alpine", "rounds": 1}},
    "mix": {"rules": CONQUEST | {"map": "generated-14-500"}, "players": 4},
}
MODELS = ("yahtzee", "finished-dqn", "graph", "mix", "three-ppo", "three-dqn", "rule-with-state")

TINY = """base: quickstart
overrides:
  total_steps: 64
  precision: float32
  env.num_envs: 4
  env.rules: mini
  network.width: 2
  network.depth: 1
  evaluation.steps: 64
  evaluation.games: 4
"""
# Each study's file in code/, and its text.
STUDIES = {
    "grid": (
        "own_parts.py",
        TINY
        + "grid:\n  ppo.epochs: [2]\nvariants:\n  recipe:\n"
        + "  parts: {env.observation: tallies, env.wrappers: [root], network.policy: slim, callbacks: [steps-seen]}\n",
    ),
    "search": (
        None,
        TINY
        + "search:\n  trials: 2\n  space:\n    optimizer.learning_rate: {low: 3e-4, high: 1e-2, log: true}\n"
        + "    ppo.epochs: {low: 1, high: 3, integer: true}\n    ppo.rollout_steps: [2, 4]\n",
    ),
    "script": (SCRIPT, TINY + "variants:\n  idea: {algo: reinforce, env.observation: with-sum}\n"),
}

METHODS = {
    "general_env.Game": "start state_from step seat over returns scores view legal mask flat features all_seats "
    "action_name text picture",
    "general_env.Agent": "act predict",
    "agents.solve.Solution": "action_values",
    "agents.solve.TabularModel": "index",
    "agents.plugins.LearningRule": "setup choose update",
    "agents.plugins.Rollout": "advantages",
    "agents.plugins.PlainGame": "start legal step scores",
    "agents.logger.RunLogger": "record evaluate close",
}
JSON_COMMANDS = [
    "solve --rules mini --json",
    "evaluate heuristic random --rules mini --games 20 --json",
    "evaluate greedy --rules mini --players 3 --games 21 --json",
    "arena heuristic random --rules mini --games 20 --json",
    "arena heuristic greedy random --rules mini --players 3 --games 24 --json",
]


class InterruptAtTheEnd(BaseCallback):
    """Presses Ctrl-C in the last update, so that the last evaluation stays pending."""

    def _on_step(self):
        if self.num_timesteps == END:
            signal.raise_signal(signal.SIGINT)
        return True


def run_script(*words):
    subprocess.run([sys.executable, f"code/{SCRIPT}", *words], check=True)


def keys_of(run):
    shared = {"total_steps": END, "log_steps": 192, "precision": "float32", "env.num_envs": 8}
    has_own_policy = run == "own-parts" or "network.policy" in RUNS[run]
    network = {} if has_own_policy else {"network.width": 4, "network.depth": 1}
    return shared | {"evaluation.steps": 192, "evaluation.games": 4} | network | RUNS[run]


def train_run(run, folder):
    keys = keys_of(run)
    if run.startswith("finished"):
        train(keys | {"total_steps": STOP}, out=folder)
    elif run == "extended":
        train(keys | {"total_steps": STOP // 2}, out=folder)
        resume_run(plan_resumed_run(RunFolder(folder), {"total_steps": END}, CustomCode()), RunFolder(folder), STOP)
    elif run == "pending":
        with contextlib.suppress(Interrupted):
            train(keys, out=folder, callback=InterruptAtTheEnd())
    elif run == "script":
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "config.yaml").write_text(json.dumps(keys))
            run_script("train", Path(scratch, "config.yaml"), folder)
    else:  # This leaves the folder as Ctrl-C would.
        start_run(plan_new_run(keys, (), CustomCode(**training_parts(run))), folder, STOP)


def facts_of(run, folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, run))
        resume(copy, overrides={"total_steps": END}, **training_parts(run))
        resumed_steps = [step for step, _ in curve(copy, "eval/mean_score")]
    facts = {
        "end": END,
        "code": CODE.get(run),
        "stored_curve": curve(folder, "eval/mean_score"),
        "resumed_curve_steps": resumed_steps,
        "moves": agents_moves(trained_agent(folder)),
    }
    if len(set(facts["moves"])) == 1:
        raise SystemExit(f"the run {run} always makes the same move, which would show nothing of its weights")
    if run in ELSEWHERE:
        facts["elsewhere"] = {"game": ELSEWHERE[run], "moves": agents_moves(load_agent(folder, **ELSEWHERE[run]))}
    return facts


def record_runs():
    for file in sorted(set(CODE.values()) - {SCRIPT}):
        run_file(Path("code", file))  # As --code does.
    register_parts(Path("code", SCRIPT))
    for run in RUNS:
        train_run(run, Path("folders", run))
    write_json("folders.json", {run: facts_of(run, Path("folders", run)) for run in RUNS})
    with RunLogger(rules="mini", out="folders/logger", settings={"idea": "rules of thumb", "seed": 0}) as log:
        log.record(100, {"train/loss": 0.5})
        log.evaluate(100, "heuristic", final=True)
    record_report()


def record_models():
    Path("models").mkdir()
    moves = {}
    for run in MODELS:
        agent, form = load_agent(f"folders/{run}"), RunFolder(Path("folders", run)).config().env.observation
        save_model(agent.model, f"models/{run}.zip")
        moves[run] = models_moves(agent.model, agent.game, form)
    write_json("models.json", moves)


def record_studies():
    Path("studies").mkdir()
    for name, (code, text) in STUDIES.items():
        file, out = f"studies/{name}.yaml", f"studies/{name}"
        Path(file).write_text(text)
        if code == SCRIPT:
            run_script("sweep", file, out)
        else:
            command("sweep", *(["--code", f"code/{code}"] if code else []), "--config", file, "--out", out)


def record_games():
    plays = itertools.product(seeded_play.SHORT_GAMES, seeded_play.BATCHES, seeded_play.OPPONENTS)
    write_json("playthroughs.json", {" ".join(map(str, play)): seeded_play.digests_of_play(*play) for play in plays})
    write_json("vectors.json", {env_id: seeded_play.vector_sums(env_id) for env_id in seeded_play.SHORT_GAMES})
    boards = seeded_play.BOARDS["1.1"]
    write_json("heuristic.json", {name: seeded_play.heuristics_moves(*board) for name, board in boards.items()})


def main():
    if (RELEASE / "table").exists():
        raise SystemExit(f"{RELEASE} is already recorded, and must stay as it is")
    if subprocess.run(["git", "-C", ROOT, "diff", "--quiet", COMMIT, "--", ".", ":!tests/promises"]).returncode:
        raise SystemExit(f"{ROOT} is not at the release, {COMMIT}")
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    with contextlib.chdir(RELEASE):  # So that no file holds an absolute path.
        record_table()  # First, since its lobby would offer the game that a run registers.
        for record in (record_runs, record_models, record_studies, record_games):
            record()
        record_interface(METHODS, JSON_COMMANDS, flags_of_all=["--code FILE"])
        drop_older_checkpoints(except_of="folders/finished-ppo")


if __name__ == "__main__":
    main()
