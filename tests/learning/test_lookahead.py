import json
from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback
from support import curve, python, scramble, trainer_for, weights
from support.lookaheads import TINY, random_lookahead

from agents.evaluate import evaluate
from agents.games.dice.duel import solved_duel
from agents.lookahead.card_features import card_features
from agents.lookahead.network import ValueNetwork
from agents.lookup.lookaheads import is_at_hand
from agents.registry import load_agent
from agents.runs.folder import RunFolder
from agents.train import resume, train
from agents.training.launch import start_run
from agents.training.plan import plan_new_run
from general_env.errors import UserError
from general_env.games.dice.actions import hold_action
from general_env.registry import make_game

FEW_GAMES = {"evaluation.games": 6, "evaluation.final_games": 6, "env.rules": "mini"}
IDS = ["General-v0", "Wuerfelpoker-v0", "Generala-v0", "Yahtzee-v0", "Yatzy-v0"]


def position(game, **given):
    return game.starting_view(given, 1, np.random.default_rng(0))


def last_turn_of_yahtzee(players=2):
    """25 behind a full card, with only Chance open, and 4 4 4 5 5 on the second throw."""
    game = make_game("Yahtzee-v0", players=players)
    own = [-1 if box == "chance" else 0 for box in game.boxes]
    theirs = [25 if box == "chance" else 0 for box in game.boxes]
    others = [[5 if box == "chance" else 0 for box in game.boxes]] * (players - 2)
    return game, position(game, dice=[4, 4, 4, 5, 5], roll=2, scorecard=own, opponents=[theirs, *others])


@pytest.mark.parametrize("players", [2, 4])
def test_in_the_last_turn_it_plays_for_the_win_and_not_for_points(players):
    game, view = last_turn_of_yahtzee(players)
    agent, fives = load_agent("lookahead", game.id, players=players), hold_action([4, 4, 4, 5, 5], [5, 5])
    assert agent.predict(view)[0] == [fives] != load_agent("optimal", game.id, players=players).predict(view)[0]
    # Three dice give 16 or more in 10 of 216 throws, and 15, which ties, in 10 more.
    assert agent.chances(view)[0, fives] == pytest.approx([15 / 216, 201 / 216, 0, 0][:players], abs=1e-5)


@pytest.mark.parametrize("env_id", IDS)
def test_every_id_ships_a_near_perfect_one_for_playing_alone_and_one_for_any_table(env_id):
    agent = load_agent("lookahead", env_id)
    assert agent.first_points() == pytest.approx(load_agent("optimal", env_id).known_mean, abs=0.5)
    for players in (2, 3, 8):
        shares = load_agent("lookahead", env_id, players=players).first_chances()
        assert shares == pytest.approx([1 / players] * players, abs=0.025)
        assert sum(shares) == pytest.approx(1)


def test_a_served_five_of_a_kind_is_taken_and_counts_as_a_win():
    game = make_game("Generala-v0", players=3)
    agent, view = load_agent("lookahead", game.id, players=3), position(game, dice=[2] * 5)
    (action,) = agent.predict(view)[0]
    assert action >= 32
    assert agent.chances(view)[0, action] == pytest.approx([1, 0, 0], abs=1e-5)


def test_it_learns_the_points_and_the_exact_chances_of_a_small_card():
    changes = {"env.rules": "mini", "env.players": 2, "total_steps": 40_000, "env.num_envs": 96, "network.width": 32}
    trainer = trainer_for(plan_new_run("lookahead", changes | {"lookahead.batch_size": 96}).config.as_data())
    while not trainer.finished:
        trainer.advance()
    agent, game = trainer.agent(), trainer.game
    state = game.training_starts(300, np.random.default_rng(0))
    view = game.view(state, game.seat(state))
    exact, legal = solved_duel(game).action_values(view), game.mask(view)
    assert np.abs(agent.chances(view)[..., 0][legal] - exact[legal]).mean() < 0.02
    assert agent.first_points() == pytest.approx(52.139, abs=0.3)


@pytest.mark.parametrize("layer_norm", [False, True])
def test_arrays_and_tensors_give_the_same_chances(layer_norm):
    changes = TINY | {"env.id": "Yahtzee-v0", "env.players": 2, "network.layer_norm": layer_norm}
    algorithm = trainer_for(plan_new_run("lookahead", changes).config.as_data()).algorithm
    game, rng = algorithm.game, np.random.default_rng(0)
    features = card_features(game, rng.integers(game.summaries, size=20))
    leads, results = rng.integers(-80, 80, (3, 10)).astype(np.float32), []
    tensors = ValueNetwork(game, dict(scramble(algorithm.network).named_parameters()), layer_norm)
    for network, convert in ((algorithm.make_agent().network, np.asarray), (tensors, torch.tensor)):
        with torch.no_grad():
            sooner, later = (network.cards(convert(half)) for half in np.split(features, 2))
            results.append(np.asarray(network.curves(sooner, later, 2).ahead(None, leads)))
    assert results[0].std() > 0.1
    assert results[0] == pytest.approx(results[1], abs=1e-3)


def test_a_finished_game_and_a_large_batch_get_legal_moves():
    game, rng = make_game("General-v0", rules="mini", players=3), np.random.default_rng(0)
    agent, state = random_lookahead(game), game.start(700, rng)
    for _ in range(3 * 3 * 3 + 1):
        view = game.view(state, game.seat(state))
        actions = agent.predict(view)[0]
        assert game.mask(view)[np.arange(700), actions].all()
        game.step(state, actions, rng)
    assert game.over(state).all()


@pytest.mark.parametrize("players", [1, 4])
def test_a_run_has_its_curves_resumes_exactly_and_plays_at_any_table(players):
    changes = TINY | FEW_GAMES | {"env.players": players}
    whole = train("lookahead", overrides=changes, out="whole")
    start_run(plan_new_run("lookahead", changes), Path("halted"), until=300)
    assert weights(resume("halted")) == weights(whole)
    assert curve(whole, "train/value_loss") == curve("halted", "train/value_loss") != []
    assert RunFolder(whole).config().env.opponent == ("self" if players > 1 else None)
    assert [evaluate(whole, players=seats, games=6).games for seats in (1, 2, 5)] == [6] * 3
    with pytest.raises(UserError, match="cannot read"):
        load_agent(whole, "Yahtzee-v0")


def test_a_tie_among_three_is_split_evenly():
    game = make_game("General-v0", rules={"boxes": ["chance"]}, players=3)
    view = position(game, dice=[1, 1, 1, 1, 2], roll=3, scorecard=[-1], opponents=[[6], [6]])
    assert random_lookahead(game).chances(view)[0, 32] == pytest.approx([1 / 3] * 3, abs=1e-5)


def test_one_that_trained_alone_goes_on_against_others_under_a_callback():
    class Counting(BaseCallback):
        def _on_step(self):
            return True

    alone, callback = train("lookahead", overrides=TINY | FEW_GAMES), Counting()
    changes = {"env.players": 2, "init_from": str(alone), "lookahead.batch_size": 1}
    assert load_agent(train("lookahead", overrides=TINY | FEW_GAMES | changes, callback=callback)).plays_to_win
    assert callback.n_calls == 40


@pytest.mark.parametrize("opponent", ["past", "heuristic"])
def test_it_trains_against_other_opponents(opponent):
    changes = {"env.opponent": opponent} | ({"env.past_steps": 160} if opponent == "past" else {})
    run = train("lookahead", overrides=TINY | FEW_GAMES | changes)
    assert curve(run, "train/chances_loss/2")[-1][1] > 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("env.id=Orders-v0", "no such game"),
        ("precision=bfloat16", "needs float32"),
        ("env.observation=flat", "reads the scorecards by itself"),
        ("ppo.epochs=2", "contradicts 'algo: lookahead'"),
    ],
)
def test_what_it_cannot_use_is_refused(change, cause):
    with pytest.raises(UserError, match=cause):
        plan_new_run("lookahead", [change])


def test_other_rules_train_once_when_it_is_named_and_never_for_a_score(quick_lookaheads, command):
    game = make_game("General-v0", rules={"boxes": ["ones", "twos"]}, players=2)
    Path("card.yaml").write_text("boxes: [ones, twos]")
    Path("lookahead").write_text("notes, and no config")
    words = "--rules", "card.yaml", "--players", 2, "--games", 20, "--json"
    assert json.loads(command("evaluate", "greedy", *words)[1])[0]["share_luck_free"] is None
    assert not is_at_hand(game)
    assert ["trained now" in command("evaluate", "lookahead", *words)[2] for _ in range(2)] == [True, False]
    assert json.loads(command("evaluate", "greedy", *words)[1])[0]["share_luck_free"] is not None


def test_a_bundled_card_under_another_id_needs_no_training_and_no_torch():
    code = "from agents.registry import load_agent; import sys; load_agent('lookahead', rules='yahtzee', players=3)"
    result = python("-c", f"{code}; assert 'torch' not in sys.modules")
    assert (result.returncode, result.stderr) == (0, "")
