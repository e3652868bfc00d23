"""Games whose scores are stakes, and whose players must mix their moves."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import ROOT, curve, next_rollout, trainer_for, weights
from support.runs import edit_summary, logged, report_rows, summary_of, train_in_two_parts

from agents.arena import arena
from agents.evaluate import evaluate
from agents.plugins import Field, PlainGame, register
from agents.registry import load_agent
from agents.studies.segments import recipe_of, train_segment
from agents.studies.study import Study
from agents.system.user_code import for_workers, run_file
from agents.train import resume, train
from general_env import Agent, make_game

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
KUHN = ROOT / "examples/kuhn.py"


class Raffle(PlainGame):
    """The first seat picks one of three prizes, each of which is a pair of scores. The second only nods."""

    actions = ("first", "second", "third")
    fields = {"pick": Field(0, 3)}  # noqa: RUF012
    prizes = ((1, -1), (5, -5), (-3, 3))

    def step(self, state, action, rng):
        state.pick = state.pick or action + 1
        state.over, state.seat = state.seat == 1, 1

    def scores(self, state):
        return self.prizes[state.pick - 1]


class Equilibrium(Agent):
    """Kuhn's, in which the first seat never opens with a bet."""

    def probabilities(self, observation, mask):
        card, turns, faces_a_bet = observation["card"][:, 0], observation["turns"][:, 0], observation["pot"][:, 1] > 1
        bets = np.where(faces_a_bet, np.array([0, 1 / 3, 1])[card], turns * np.array([1 / 3, 0, 1])[card])
        return np.column_stack([1 - bets, bets])

    def act(self, observation, mask, rng):
        return rng.multinomial(1, self.probabilities(observation, mask)).argmax(axis=1)


def always_bet(observation, mask):
    return 1


def short(env_id, **changes):
    env = {"id": env_id, "opponent": "self", "num_envs": 16}
    return {"env": env, "total_steps": 256, "network": {"width": 8, "depth": 1}, "evaluation": {"games": 4}} | changes


def rewards_of(action, **traits):
    register("game", "Raffle-v0", type("Changed", (Raffle,), traits))
    env = gymnasium.make("Raffle-v0", opponent="random", seat=0)
    env.reset(seed=0)
    return env.step(action)[1]


@pytest.mark.parametrize(
    ("traits", "reward"),
    [
        ({}, 5),
        ({"stakes": False}, 1),
        ({"prizes": ((1, 0), (5, 2), (0, 3))}, 1),
        ({"prizes": ((1, 0), (5, 2), (0, 3)), "stakes": True}, 5),
        ({"stakes": (10, 20)}, 5),
    ],
    ids=["adding up to 0", "said not to be", "points", "said to be", "a helper of that name"],
)
def test_the_reward_is_the_score_if_the_scores_are_stakes(traits, reward):
    assert rewards_of(1, **traits) == reward


@pytest.mark.filterwarnings("ignore:.*forfeits")
def test_a_forfeit_costs_the_lowest_score_even_if_random_play_never_meets_it():
    def start(self, state, rng):
        state.pick = 4 * (rng.integers(5000) == 0)

    rare = {"start": start, "fields": {"pick": Field(0, 4)}, "prizes": (*Raffle.prizes, (-40, 40))}
    assert rewards_of(2, legal=lambda self, state: [True, True, False], **rare) == -40


def test_self_play_values_both_seats_if_their_stakes_do_not_cancel():
    register("game", "Raffle-v0", type("Shared", (Raffle,), {"prizes": ((1, 2),) * 3, "stakes": True}))
    trainer = trainer_for(short("Raffle-v0"))
    rollout = next_rollout(trainer)
    paid = rollout.seat_rewards[rollout.terminated] / trainer.game.reward_scale
    assert paid.numpy() == pytest.approx(np.tile([2, 1], (len(paid), 1)))  # The last mover's first.


def test_the_arena_ranks_by_winnings_and_not_by_wins(command):
    run_file(KUHN)
    standings = arena([always_bet, Equilibrium], "Kuhn-v0", games=6000)
    (pair,) = standings.pairs
    assert list(standings.ratings) == ["Equilibrium", "always_bet"]
    assert pair.share > 0.5
    assert pair.winnings_ci95[0] < -1 / 9 < pair.winnings_ci95[1] < 0
    _, out, error = command("arena", "random", "heuristic", "--env", "kuhn", "--games", 400)
    assert "played for stakes" in error
    assert out.index("Mean winnings") < out.index("1. heuristic") < out.index("2. random")


@pytest.mark.parametrize(("agent", "chips"), [("random", 11 / 24), (always_bet, 1 / 3), (Equilibrium, 0)])
def test_exploitability_at_kuhn_poker(agent, chips):
    run_file(KUHN)
    assert evaluate(agent, "Kuhn-v0", games=2).exploitability == pytest.approx(chips, abs=1e-12)


def test_an_agent_in_a_process_of_its_own_gets_its_exploitability(command, warm_children):
    Path("bets.py").write_text("def agent(observation, mask):\n    return 1\n")
    (row,) = json.loads(command("evaluate", "bets.py", "--code", KUHN, "--env", "kuhn", "--games", 2, "--json")[1])
    assert (row["stakes"], row["exploitability"]) == (True, pytest.approx(1 / 3))


class Glimpse(PlainGame):
    """A coin is shown for one move, and hidden again. Then the second seat calls it, for a chip."""

    actions = ("heads", "tails")
    fields = {  # noqa: RUF012
        "coin": Field(0, 1, seen_by="nobody"),
        "shown": Field(0, 2),
        "turn": Field(0, 3),
        "won": Field(-1, 1, seen_by="nobody"),
    }

    def start(self, state, rng):
        state.coin = self.toss(rng)
        state.shown, state.seat = 1 + state.coin, 1

    def toss(self, rng):
        return rng.integers(2)

    def step(self, state, action, rng):
        state.won = 1 if action == state.coin else -1
        state.shown, state.turn, state.seat = 0, state.turn + 1, 1 - state.seat
        state.over = state.turn == 3

    def scores(self, state):
        return [-state.won, state.won]


def shuffled(rng):
    rng.shuffle(deck := [0, 1, 1, 1])
    return deck[0]


@pytest.mark.parametrize(
    ("toss", "tails"),
    [
        (lambda rng: rng.integers(2), 1 / 2),
        (lambda rng: int(rng.integers(1, 3, size=2, endpoint=True).sum() > 2), 8 / 9),
        (lambda rng: rng.choice([0, 1], p=[0.2, 0.8]), 0.8),
        (lambda rng: rng.choice([0, 0, 1], 2, replace=False).max(), 2 / 3),
        (lambda rng: int(rng.permutation(5)[0] > 0), 0.8),
        (shuffled, 3 / 4),
    ],
)
def test_a_best_response_remembers_what_it_saw_and_every_draw_has_its_true_odds(toss, tails):
    """As the caller it always wins a chip. In the other seat, it wins when the coin shows tails."""
    register("game", "Glimpse-v0", type("Tossed", (Glimpse,), {"toss": staticmethod(toss)}))
    found = evaluate(lambda observation, mask: 0, "Glimpse-v0", games=2).exploitability
    assert found == pytest.approx((1 + (2 * tails - 1)) / 2)


class Misstated(Agent):
    def probabilities(self, observation, mask):
        return mask / 2

    def act(self, observation, mask, rng):
        return (rng.random(len(mask)) < 0.1).astype(int)


@pytest.mark.parametrize(
    ("toss", "agent", "cause"),
    [
        (lambda rng: int(rng.random() < 0.5), "random", "rng.random cannot be listed"),
        (lambda rng: np.random.randint(2), "random", "another generator"),
        (lambda rng: rng.permutation(52)[0] % 2, "random", "more than 1,000,000"),
        (lambda rng: rng.integers(2), lambda observation, mask: int(np.random.rand() < 0.02), "draws its moves"),
        (lambda rng: rng.integers(2), Misstated, "does not give their true"),
    ],
)
def test_exploitability_is_null_with_its_cause_where_it_cannot_be_exact(toss, agent, cause):
    register("game", "Glimpse-v0", type("Tossed", (Glimpse,), {"toss": staticmethod(toss)}))
    result = evaluate(agent, "Glimpse-v0", games=2)
    assert result.exploitability is None
    assert cause in result.exploitability_cause


def test_a_tree_of_too_many_histories_is_refused():
    endless = {"step": lambda self, state, action, rng: setattr(state, "seat", 1 - state.seat), "max_moves": 30}
    register("game", "Long-v0", type("Long", (Raffle,), endless))
    assert "more than 1,000,000 histories" in evaluate("random", "Long-v0", games=2).exploitability_cause


def test_a_policy_mixes_its_moves_where_there_are_secrets_and_obeys_predict():
    run_file(KUHN)
    agent = load_agent(train(short("Kuhn-v0")))
    env = gymnasium.make_vec("Kuhn-v0", num_envs=3000, opponent="self")
    view, info = env.reset(seed=0)
    policy = agent.probabilities(view, info["action_mask"].astype(bool))
    assert 0.1 < policy.min() < policy.max() < 0.9
    drawn = agent.act(view, info["action_mask"].astype(bool), np.random.default_rng(0))
    assert drawn.mean() == pytest.approx(policy[:, 1].mean(), abs=0.03)
    assert (agent.predict(view)[0] != policy.argmax(axis=1)).any()
    assert (agent.predict(view, deterministic=True)[0] == policy.argmax(axis=1)).all()


def test_at_dice_a_policy_takes_its_best_move_unless_it_is_asked_to_draw():
    agent, (view, _) = load_agent("ppo"), gymnasium.make_vec("General-v0", num_envs=2000).reset(seed=0)
    best = agent.predict(view)[0]
    assert (agent.predict(view, deterministic=True)[0] == best).all()
    assert (agent.probabilities(view, agent.game.mask(view))[np.arange(2000), best] == 1).all()
    assert (agent.predict(view, deterministic=False)[0] != best).any()


def test_with_secrets_no_learner_bootstraps_from_a_seat_that_cannot_see_its_hand():
    run_file(KUHN)
    assert not next_rollout(trainer_for(short("Kuhn-v0"))).seats_advanced.any()
    assert weights(train_in_two_parts(short("Kuhn-v0"), 128)) == weights(train(short("Kuhn-v0")))


def test_the_example_learns_to_bluff_and_its_curves_and_report_go_by_stakes(command, no_plots):
    quick = "total_steps=60k", "optimizer.learning_rate=0.01", "ppo.entropy_start=0.5", "ppo.entropy_end=0.3"
    words = "--code", KUHN, "--config", KUHN.with_suffix(".yaml"), "--out", "run", "evaluation.games=4", *quick
    assert command("train", *words)[0] == 0
    first, *_, last = logged("run", "eval/exploitability").values()
    assert first > 0.4 > 0.25 > last
    assert curve("run", "at_a_glance/exploitability")[-1][1] == pytest.approx(last)
    assert "mean winnings against heuristic" in command("report", "run")[1]
    assert float(report_rows()[0]["exploitability"]) == pytest.approx(last)


def test_a_study_that_was_trained_to_win_adds_its_seeds_with_that_reward():
    register("game", "Raffle-v0", Raffle)
    Path("old/base/seed-0").mkdir(parents=True)
    Path("base.json").write_text(json.dumps(short("Raffle-v0")))
    for out, stakes in (("old", False), ("new", True)):
        (job,) = Study({"base": "base.json", "seeds": [1]}, Path(out)).grid_jobs()
        train_segment(for_workers(), recipe_of(job.plan), Path(out, job.name), until=1)
        assert summary_of(Path(out, job.name))["stakes"] is stakes


def test_a_run_that_was_trained_to_win_keeps_that_reward():
    register("game", "Raffle-v0", Raffle)
    folder = train(short("Raffle-v0", env={"id": "Raffle-v0", "opponent": "random", "num_envs": 16}))
    assert summary_of(folder)["stakes"] is True
    edit_summary(folder, "stakes")  # As earlier releases wrote it.
    resume(folder, overrides={"total_steps": 1024})
    assert summary_of(folder)["stakes"] is False
    assert abs(logged(folder, "rollout/ep_rew_mean")[1024]) <= 1
    assert load_agent(folder).reader.reward_scale == 4 != make_game("Raffle-v0").reward_scale
