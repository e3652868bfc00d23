"""What the recorder and the tests must do alike. It uses the public interface alone, so it runs on any release."""

import json
import re
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from agents.registry import load_agent

RELEASE = Path(__file__).parent / "release-1"
DICE_IDS = ["General-v0", "Wuerfelpoker-v0"]
BOARDS = {
    "General-v0": ("General-v0", {}),
    "Wuerfelpoker-v0": ("Wuerfelpoker-v0", {}),
    "Conquest-v0-isles": ("Conquest-v0", {"map": "isles", "max_turns": 30}),
    "Conquest-v0-world": ("Conquest-v0", {"map": "world", "max_turns": 30}),
    "Orders-v0-alpine": ("Orders-v0", {"map": "alpine"}),
    "Orders-v0-island": ("Orders-v0", {"map": "island"}),
}
SEATINGS = {
    "alone": {},
    "exploring": {"exploring_starts": 0.8, "rules": {"rolls": 4, "points": {"straight": 30}}},
    "self-play": {"players": 2, "opponent": "self", "exploring_starts": 0.8},
    "duel": {"players": 2, "opponent": "heuristic"},
    "three-seats": {"players": 3, "exploring_starts": 0.8},
}


def recorded(name):
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def copy_of(name, target):
    return Path(shutil.copytree(RELEASE / name, target))


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


class Narrow(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[4, 4], **kwargs)


def counts(observation):
    faces = (observation["dice"][:, :, None] == np.arange(1, 7)).sum(axis=1)
    return np.hstack([faces, observation["roll"], observation["scorecard"] < 0])


def training_parts(run):
    own = {"policy": Narrow, "features": counts, "wrapper": lambda envs: TransformReward(envs, np.sqrt)}
    return own if run == "own-parts" else {}


def trained_agent(folder):
    return load_agent(folder, **{key: part for key, part in training_parts(folder.name).items() if key != "wrapper"})


def any_legal(mask, rng):
    return (rng.random(mask.shape) * mask).argmax(axis=-1)


def seeded_positions(game, games=3):
    """Every position of a few games of random play, as one view."""
    rng, views = np.random.default_rng(0), []
    state = game.start(games, rng)
    while len(state := state[~game.over(state)]):
        views.append(game.view(state, game.seat(state)))
        game.step(state, any_legal(game.mask(views[-1]), rng), rng)
    return {key: np.concatenate([view[key] for view in views]) for key in views[0]}


def agents_moves(agent):
    return agent.predict(seeded_positions(agent.game))[0].tolist()


def models_moves(model, game):
    """Those of a Stable-Baselines3 model, of which only PPO's `predict` takes masks."""
    view = seeded_positions(game)
    masks = {} if hasattr(model, "q_net") else {"action_masks": game.mask(view)}
    return model.predict(game.features(view), deterministic=True, **masks)[0].tolist()


def heuristics_moves(env_id, rules):
    """In whole games against itself and, for positions that it would never get into, after random play."""
    agent = load_agent("heuristic", env_id, rules=rules)
    env, games = gymnasium.make(env_id, rules=rules, players=2, opponent="heuristic"), []
    for seed in range(3):
        observation, over, moves = env.reset(seed=seed)[0], False, []
        while not over:
            moves.append(int(agent.predict(observation)[0]))
            observation, reward, over, _, _ = env.step(moves[-1])
        games.append({"moves": moves, "reward": float(reward)})
    return {"games": games, "after_random_play": agents_moves(agent)}


def playthrough(env_id, keywords, form, batched):
    """All that an env gives in seeded random play, on past the end of a game, with a row for each step."""
    rng, rows = np.random.default_rng(0), []
    make = (lambda *args, **more: gymnasium.make_vec(*args, num_envs=3, **more)) if batched else gymnasium.make
    env = make(env_id, observation=form, **keywords)
    observation, info = env.reset(seed=1)
    for _ in range(70):
        seen = observation if form == "dict" else {form: observation}
        action = any_legal(info["action_mask"], rng)
        told = {key: info[key] for key in ("action_mask", "seat", "illegal_action")}
        observation, reward, over, truncated, info = env.step(action)
        ending = {"action": action, "reward": reward, "over": over, "truncated": truncated}
        rows.append({key: np.array(value) for key, value in (seen | told | ending).items()})
        if not batched and over:
            observation, info = env.reset()
    return {key: np.stack([row[key] for row in rows]) for key in rows[0]}


def playthroughs(env_id):
    return {
        f"{seating}.{'vector' if batched else 'single'}.{key}": values
        for seating, keywords in SEATINGS.items()
        for batched in (False, True)
        for form in ("dict", "flat", "features")
        for key, values in playthrough(env_id, keywords, form, batched).items()
    }


def any_move(game, rng):
    """A person's move at the table."""
    position = game["position"]
    if "choices" in position:
        moves = [choice["move"] for choice in position["choices"] if choice["move"]["action"] != "back"]
    else:
        moves = [{"record": box} for box in position["offers"]] + [{"hold": [0, 2]}] * 3 * position["can_throw"]
    return moves[rng.integers(len(moves))]


def differences(now, then, *, values=True, loose=(), where=""):
    """Where JSON falls short of the release's. Keys may have been added.

    Lists under the keys in `loose` may have grown, or changed their order. Without `values`, types alone count.
    """
    kinds = [float if type(value) is int and not values else type(value) for value in (now, then)]
    if kinds[0] is not kinds[1]:
        yield f"{where} was {then!r:.80}, and is {now!r:.80}"
    elif isinstance(then, dict):
        for key in then:
            if key not in now:
                yield f"{where}/{key} is gone"
            elif key != "better":  # A review names any of the moves that tie for the best.
                yield from differences(now[key], then[key], values=values, loose=loose, where=f"{where}/{key}")
    elif isinstance(then, list) and (where.endswith(loose) or not values):
        for item in then:
            if all(any(differences(other, item, values=values, loose=loose, where=where + "/*")) for other in now):
                yield f"{where} has nothing like {item!r:.200}"
    elif isinstance(then, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, loose=loose, where=f"{where}/{index}")
    elif values and now != (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then):
        yield f"{where} was {then!r:.80}, and is {now!r:.80}"
