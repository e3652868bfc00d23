"""Makes release-1/, which stands for what users stored and wrote with the first release. Never make it again.

It runs on that release alone, whose internals and test helpers it uses:

    git worktree add ../release cb41a3a && make -C ../release install
    PYTHONPATH=../release/tests ../release/.venv/bin/python tests/promises/record_release.py
"""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import seeded_play
import torch
from agents.learning.parts import Parts
from agents.learning.run_folder import RunFolder
from agents.run_plans import plan_new_run, plan_resumed_run
from recording import command, drop_older_checkpoints, record_interface, record_report, save_model, write_json
from released import RELEASES, trained_agent, training_parts
from seeded_play import agents_moves, models_moves
from support import ROOT, curve
from table_play import any_move
from table_support import open_table

from agents.logger import RunLogger
from agents.registry import load_agent
from agents.solve import solve
from agents.table import routes
from agents.train import resume, train
from agents.training import resume_run, start_run

COMMIT, RELEASE = "cb41a3a", RELEASES["1"]

# Runs share their rules, since a process measures the baselines once for each.
SOLO = {"rules": {"rolls": 2}}
DUEL = {"id": "Wuerfelpoker-v0", "rules": {"rolls": 1}, "players": 2}
CONQUEST = {"map": "isles", "setup": "random", "max_turns": 4}
ORDERS = {"map": "island", "rounds": 1}
# Each run's env, and its other keys. Three layers give the optimiser matrices of one shape, which could be mixed up.
RUNS = {
    "ppo": (SOLO, {"network": {"width": 4, "depth": 3}}),
    "dqn": (SOLO, {"algo": "dqn", "network": {"width": 4, "depth": 3}}),
    "finished-ppo": (SOLO, {}),
    "finished-dqn": (SOLO, {"algo": "dqn"}),
    "adam-extended": (SOLO, {"optimizer": {"muon": False}}),
    "own-parts": (SOLO, {"network": {}}),
    "duel": (DUEL | {"opponent": "self"}, {}),
    "duel-dqn": (DUEL | {"opponent": "self", "observation": "dict"}, {"algo": "dqn"}),
    "copies": (DUEL | {"opponent": "folders/duel"}, {"init_from": "folders/duel"}),
    "three-seats": ({"rules": {"rolls": 1}, "players": 3, "opponent": "random", "observation": "flat"}, {}),
    "conquest": ({"id": "Conquest-v0", "rules": CONQUEST, "opponent": "self"}, {}),
    "orders": ({"id": "Orders-v0", "rules": ORDERS, "opponent": "heuristic"}, {}),
}
STOP, END = 256, 384

TINY = """base: quickstart
overrides:
  total_steps: 64
  env.num_envs: 4
  env.rules: {rolls: 2}
  network.width: 2
  network.depth: 1
  evaluation.steps: 16
  evaluation.games: 4
"""
STUDIES = {
    "grid": TINY + "grid:\n  ppo.epochs: [2]\nvariants:\n  recipe:\n  plain: {network.layer_norm: false}\n",
    "search": TINY
    + "search:\n  trials: 2\n  space:\n    optimizer.learning_rate: {low: 3e-4, high: 1e-2, log: true}\n"
    + "    ppo.epochs: {low: 1, high: 3, integer: true}\n    ppo.rollout_steps: [2, 4]\n",
}

METHODS = {
    "general_env.Game": "start state_from step seat over returns scores view legal mask flat features action_name "
    "text picture",
    "general_env.Agent": "act predict",
    "agents.solve.Solution": "action_values",
    "agents.logger.RunLogger": "record evaluate close",
}
JSON_COMMANDS = [
    "solve --rules rules.yaml --json",
    "evaluate heuristic --rules rules.yaml --games 20 --json",
    "arena heuristic random --rules rules.yaml --games 20 --json",
]


def config_of(run):
    env, keys = RUNS[run]
    ppo, dqn = {"rollout_steps": 8, "batch_size": 32}, {"replay_steps": 5, "batch_size": 16, "tau": 0.2}
    return {
        "env": env | {"num_envs": 8},
        **({"dqn": dqn} if keys.get("algo") == "dqn" else {"ppo": ppo}),
        "total_steps": END,
        "log_steps": 192,
        "precision": "float32",
        "evaluation": {"steps": 192, "games": 4},
        "network": {"width": 4, "depth": 1},
    } | keys


def record_runs():
    facts = {}
    for run in RUNS:
        folder, config, parts = Path("folders", run), config_of(run), training_parts(run)
        if run.startswith("finished"):
            train(config | {"total_steps": STOP}, out=folder)
        elif run.endswith("extended"):
            train(config | {"total_steps": STOP // 2}, out=folder)
            resume_run(plan_resumed_run(RunFolder(folder), {"total_steps": END}, Parts()), RunFolder(folder), STOP)
        else:  # This leaves the folder as Ctrl-C would.
            start_run(plan_new_run(config, (), Parts(**parts)), folder, STOP)
        with tempfile.TemporaryDirectory() as scratch:
            copy = resume(shutil.copytree(folder, Path(scratch, run)), overrides={"total_steps": END}, **parts)
            curves = {"stored_curve": curve(folder, "eval/mean_score")}
            curves["resumed_curve_steps"] = [step for step, _ in curve(copy, "eval/mean_score")]
        facts[run] = {"end": END, **curves, "moves": agents_moves(trained_agent(folder))}
    write_json("folders.json", facts)
    with RunLogger(**SOLO, out="folders/logger", settings={"idea": "rules of thumb", "seed": 0}) as log:
        log.record(100, {"train/loss": 0.5})
        log.evaluate(100, "heuristic", final=True)
    record_report()


def record_models():
    Path("models").mkdir()
    moves = {}
    for run in ("finished-ppo", "finished-dqn", "conquest"):
        agent = load_agent(f"folders/{run}")
        save_model(agent.model, f"models/{run}.zip")
        moves[run] = models_moves(agent.model, agent.game)
    write_json("models.json", moves)


def record_studies():
    Path("studies").mkdir()
    for name, text in STUDIES.items():
        Path(f"studies/{name}.yaml").write_text(text)
        command("sweep", "--config", f"studies/{name}.yaml", "--out", f"studies/{name}")


def record_games():
    Path("playthroughs").mkdir()
    for env_id in seeded_play.DICE_IDS:
        np.savez_compressed(f"playthroughs/{env_id}.npz", **seeded_play.playthroughs(env_id))
    boards = seeded_play.BOARDS["1"]
    write_json("heuristic.json", {name: seeded_play.heuristics_moves(*board) for name, board in boards.items()})


def play_games(table):
    """Returns each game by a name."""
    rng = np.random.default_rng(0)

    def play(game, until=lambda game: False):
        while game["mover"] is not None and not until(game):
            if "agent" in game["seats"][game["mover"]]:
                game = table.ask(f"games/{game['id']}/advance", {"version": game["version"]})
            else:
                game = table.move(game, **(game["formality"] or any_move(game, rng)))
        return game

    def play_until(until, *seats, **settings):
        if (game := play(table.new_game(*seats, **settings), until))["mover"] is None:
            raise SystemExit(f"the game of {seats} under {settings} ended before its position came up")
        return game

    def holds_a_card(game):
        return bool(game["position"]["hand"])

    def may(game, action):
        return any(choice["move"]["action"] == action for choice in game["position"]["choices"])

    def both_hold_cards(game):
        return holds_a_card(game) and may(game, "pass") and all(table.host.load(game["id"]).position["hand_sizes"])

    def midway(game):
        return game["mover"] == 0 and game["position"]["roll"] == 2 and game["position"]["round"] > 2

    table.ask("options", {"language": "de", "quick_points": True, "pace": "instant"})
    own = next(agent["key"] for agent in table.ask("lobby")["games"][0]["agents"] if agent["name"] == "mine")
    hinted = play_until(lambda game: not game["formality"], "Zoë", env="Wuerfelpoker-v0")
    table.hint(hinted)
    games = {
        "duel": play(table.new_game("Bo", ["selfplay"])),
        "house rules": play(table.new_game("Bo", ["ppo"], ["beginner"], rolls=1, points={"straight": 30})),
        "hinted": play(hinted),
        "conquest": play(table.new_game("Zoë", ["club"], env="Conquest-v0", **CONQUEST | {"max_turns": 2})),
        "orders": play(table.new_game("Zoë", ["beginner"], env="Orders-v0", **ORDERS | {"commanders": 2})),
        "dice held": play_until(midway, "Zoë", rolls=2),
        "agent to throw": play_until(lambda game: game["mover"] == 1, "Bo", ["club"], "Zoë", env="Wuerfelpoker-v0"),
        "agent gone": play_until(lambda game: game["mover"] == 1, "Bo", [own], ["beginner"], rolls=2),
        "half-made move": play_until(
            lambda game: may(game, "back") and game["version"] > 8, "Zoë", ["club"], env="Conquest-v0", **CONQUEST
        ),
        "hidden hands": play_until(both_hold_cards, "Zoë", "Bo", env="Orders-v0", map="alpine", rounds=2),
    }
    table.ask(f"games/{table.new_game('Bo')['id']}/discard", {})
    return games


def ask_everything(table, games):
    """`exact` is false for an answer that is drawn by chance, measured, or a matter of looks."""
    asked = []

    def ask(path, body=None, *, exact=True):
        response = table.get(path) if body is None else table.post(path, json=body)
        asked.append(
            {"path": path, "body": body, "exact": exact, "status": response.status_code, "answer": response.json()}
        )
        return response.json()

    def at(name, action, *, exact=True, **body):
        ask(f"games/{games[name]['id']}/{action}", {"version": games[name]["version"], **body}, exact=exact)

    path = {name: f"games/{game['id']}" for name, game in games.items()}
    for player in ask("lobby")["players"]:
        ask(f"players/{player['id']}")
    for name in games:
        ask(path[name])
    for name in ("hinted", "house rules"):
        ask(f"{path[name]}/review")
    ask(f"{path['dice held']}/chart")
    ask(f"{path['conquest']}/artwork", exact=False)
    mistake = ask("players/1/mistake")
    ask(f"mistakes/{mistake['id']}/tries", {"move": {"record": next(iter(mistake["game"]["position"]["offers"]))}})
    at("dice held", "hint")
    at("half-made move", "hint", exact=False)
    # These moves throw no dice that the answer shows, so they bring out what was stored and hidden.
    at("dice held", "moves", move={"record": next(iter(games["dice held"]["position"]["offers"]))})
    at("agent to throw", "advance")
    at("half-made move", "moves", move={"action": "back"})
    at("hidden hands", "moves", move={"action": "pass"})
    at("hidden hands", "moves", move={"action": "pass"}, exact=False)  # It is stale now.
    ask(f"{path['hinted']}/rematch", {})
    new = ask("games", {"env": "General-v0", "rules": {"rolls": 2}, "seats": [{"person": "ZOË"}, {"agent": "club"}]})
    ask(f"games/{new['id']}/discard", {})
    ask(f"games/{new['id']}", exact=False)
    ask("options", {"auto_roll": True})
    general = {"env": "General-v0", **SOLO}
    ask("strengths", general, exact=False)
    ask("freestyle", general | {"position": {"dice": [1, 2, 3, 4, 5], "hold": [0]}}, exact=False)
    ask("advice", general | {"position": {"dice": [2, 2, 3, 4, 5], "roll": 1, "cards": [{"ones": 3}]}})
    return asked


def record_table():
    folder = Path("table").absolute()
    solve(players=2)  # Else the coach would count in points until this table is there.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(folder.parent / "folders/finished-ppo", "runs/mine")
        with open_table(folder) as table:
            games = play_games(table)
        shutil.rmtree("runs")
        with open_table(shutil.copytree(folder, "copy")) as table:
            exports = {game["id"]: table.ask(f"games/{game['id']}/export") for game in games.values()}
            asked = ask_everything(table, games)
            routers = [make(table.host) for make in (routes.game_routes, routes.lobby_routes, routes.coach_routes)]
    write_json("table/exports.json", exports)
    write_json("table/requests.json", asked)
    write_json("table/routes.json", [[*route.methods, route.path] for router in routers for route in router.routes])


def main():
    if RELEASE.exists():
        raise SystemExit(f"{RELEASE} is already there, and must stay as it is")
    if not subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).startswith(COMMIT):
        raise SystemExit(f"{ROOT} is not at the release, {COMMIT}")
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    RELEASE.mkdir()
    with contextlib.chdir(RELEASE):  # So that no file holds an absolute path.
        for record in (record_runs, record_models, record_studies, record_games, record_table):
            record()
        record_interface(METHODS, JSON_COMMANDS)
        drop_older_checkpoints(except_of="folders/ppo")


if __name__ == "__main__":
    main()
