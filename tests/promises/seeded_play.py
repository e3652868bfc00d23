"""Seeded play, which the recorders and the tests must do alike. It uses the public interface alone."""

import hashlib
from collections import defaultdict

import gymnasium
import numpy as np

from agents.registry import load_agent
from general_env import make_game

DICE_IDS = ["General-v0", "Wuerfelpoker-v0"]
SEATINGS = {
    "alone": {},
    "exploring": {"exploring_starts": 0.8, "rules": {"rolls": 4, "points": {"straight": 30}}},
    "self-play": {"players": 2, "opponent": "self", "exploring_starts": 0.8},
    "duel": {"players": 2, "opponent": "heuristic"},
    "three-seats": {"players": 3, "exploring_starts": 0.8},
}
# The boards on which each release's heuristic is recorded.
BOARDS = {
    "1": {
        "General-v0": ("General-v0", {}),
        "Wuerfelpoker-v0": ("Wuerfelpoker-v0", {}),
        "Conquest-v0-isles": ("Conquest-v0", {"map": "isles", "max_turns": 30}),
        "Conquest-v0-world": ("Conquest-v0", {"map": "world", "max_turns": 30}),
        "Orders-v0-alpine": ("Orders-v0", {"map": "alpine"}),
        "Orders-v0-island": ("Orders-v0", {"map": "island"}),
    },
    "1.1": {
        "Yahtzee-v0": ("Yahtzee-v0", {}),
        "Yatzy-v0": ("Yatzy-v0", {}),
        "Generala-v0": ("Generala-v0", {}),
        "Conquest-v1-generated": ("Conquest-v1", {"map": "generated-16-1", "max_turns": 20}),
    },
}
# Every id, with the house rules that keep its games short, and the number of players that meet a pool.
SHORT_GAMES = {
    "General-v0": ({}, 3),
    "Wuerfelpoker-v0": ({}, 3),
    "Yahtzee-v0": ({}, 3),
    "Yatzy-v0": ({}, 3),
    "Generala-v0": ({}, 3),
    "Conquest-v0": ({"map": "isles", "setup": "random", "max_turns": 4}, 2),
    "Conquest-v1": ({"map": "generated-12-1", "setup": "random", "starting_extra": 0, "max_turns": 4}, 3),
    "Orders-v0": ({"map": "island", "rounds": 1}, 2),
}
BATCHES = (1, 16, 1024)  # One game is played in the single env.
OPPONENTS = {"random": "random", "heuristic": "heuristic", "pool": ["random", "heuristic", "self"]}
MOST_STEPS = 500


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
    return agent.predict(seeded_positions(agent.game), deterministic=True)[0].tolist()


def models_moves(model, game, form="features"):
    """Those of a Stable-Baselines3 model, of which only PPO's `predict` takes masks."""
    view = seeded_positions(game)
    masks = {} if hasattr(model, "q_net") else {"action_masks": game.mask(view)}
    return model.predict(getattr(game, form)(view), deterministic=True, **masks)[0].tolist()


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


def digests_of_play(env_id, games, opponent):
    """Digests of all that an env gives in seeded random play, until it has ended more games than it holds.

    They are of whole numbers alone, which are the same on any processor.
    """
    rules, seats_in_a_pool = SHORT_GAMES[env_id]
    keywords = {"rules": rules, "players": 2, "opponent": OPPONENTS[opponent]}
    if opponent == "pool":
        keywords |= {"players": seats_in_a_pool, "exploring_starts": 0.5}
    env = gymnasium.make(env_id, **keywords) if games == 1 else gymnasium.make_vec(env_id, num_envs=games, **keywords)
    rng, digests, ended = np.random.default_rng(0), defaultdict(hashlib.sha256), 0

    def note(name, values):
        values = np.asarray(values)
        digests[name].update(f"{values.shape}".encode() + values.astype("<i4").tobytes())

    def see(observation, info):
        for key in sorted(observation):
            note("observations", observation[key])
        note("masks", info["action_mask"])
        note("seats", info["seat"])

    observation, info = env.reset(seed=1)
    see(observation, info)
    for _ in range(MOST_STEPS):
        observation, reward, over, truncated, info = env.step(any_legal(info["action_mask"], rng))
        see(observation, info)
        note("rewards", np.round(1000 * np.asarray(reward)))
        note("endings", [over, truncated, info["illegal_action"]])
        if (ended := ended + int(np.sum(over))) > games:
            break
        if games == 1 and over:
            observation, info = env.reset()
            see(observation, info)
    return {"ended": ended} | {name: digest.hexdigest()[:16] for name, digest in digests.items()}


def vector_sums(env_id):
    """For each vector observation: its length, and sums with seeded weights over the positions of random play."""
    rules, players = SHORT_GAMES[env_id]
    game = make_game(env_id, rules=rules, players=players)
    view, sums = seeded_positions(game), {}
    for form in ("flat", "features", "all_seats"):
        vectors = getattr(game, form)(view)
        weights = np.random.default_rng(0).random((3, vectors.size)) - 0.5
        sums[form] = [vectors.shape[1], *(weights @ vectors.ravel()).round(5).tolist()]
    return sums
