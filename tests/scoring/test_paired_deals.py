"""Each deal is played from every seat, and the intervals hold the truth as often as they say."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

from agents.arena import arena
from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.scoring.luck import Lucks
from agents.scoring.one_table import Table
from general_env import Agent


def twin(name, players):
    agent = load_agent("greedy", rules="mini", players=players)
    agent.name = name
    return agent


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_identical_agents_tie(players):
    standings = arena([twin(name, players) for name in "abcde"[: max(players, 3)]], players=players, games=120)
    assert set(standings.ratings.values()) == {1500}
    assert {pair.share for pair in standings.pairs} == {0.5}
    result = evaluate("greedy", rules="mini", players=players, opponent="greedy", games=120)
    assert result.share == pytest.approx(1 / players, abs=1e-12)


def test_a_table_of_six_plays_a_deal_for_every_twelve_games():
    names = "abcdef"
    entrants = {name: twin(name, 6) for name in names}
    table = Table(entrants["a"].game, entrants, list(names), seed=0)
    assert sum(table.play(64, Lucks(entrants["a"].game, 0))) == 64
    assert (table.sides[0].wins.games, table.sides[0].wins.samples) == (64, 6)


REMEMBERS = """
import numpy as np
from general_env import Agent
class agent(Agent):
    def __init__(self, game):
        super().__init__(game)
        self.seats = set()
    def act(self, observation, mask, rng):
        if (observation["scorecard"] < 0).all():
            self.seats.add(int((observation["opponents"][0] >= 0).sum()))
        assert len(self.seats) == 1, "it has seen these deals from the other seat"
        return mask.argmax(axis=1)
"""


def test_an_entrant_is_loaded_anew_for_the_other_seat(command, warm_children):
    Path("remembers.py").write_text(REMEMBERS)
    exec(REMEMBERS, names := {})
    for source in ("remembers.py", names["agent"]):
        assert evaluate(source, rules="mini", players=2, games=4).games == 4
        assert arena([source, "random"], rules="mini", games=4).failed == {}


@pytest.mark.parametrize("deals", [2, 3, 5, 10, 100])
@pytest.mark.parametrize("shared_luck", [-0.9, 0, 0.9])
def test_the_intervals_over_deals_hold_the_truth(deals, shared_luck):
    from scipy import special

    from agents.scoring.intervals import Tally

    lead = 0.3
    scores = np.random.default_rng(0).multivariate_normal(
        [lead] * 2, [[1, shared_luck], [shared_luck, 1]], (2000, deals)
    )
    means, shares = (
        [Tally.of(one).mean_interval() for one in scores],
        [Tally.of(one > 0).share_interval() for one in scores],
    )
    assert np.mean([low <= lead <= high for low, high in means]) >= 0.93
    assert np.mean([low <= special.ndtr(lead) <= high for low, high in shares]) >= 0.93


def test_a_false_claim_of_being_sweepable_gives_no_exact_score(capfd):
    class Tires(Agent):
        sweepable, sound = True, load_agent("greedy", rules="mini")

        def act(self, observation, mask, rng):
            has_points = (observation["scorecard"] > 0).any(axis=1)
            return np.where(has_points, mask.argmax(axis=1), self.sound.act(observation, mask, rng))

    result = evaluate(Tires, rules="mini", games=3000)
    assert result.exact is None
    assert result.ci95[0] - 0.5 < result.best_estimate < result.ci95[1] + 0.5
    assert "Tires is said to be sweepable, but" in capfd.readouterr().err


def test_the_optimum_is_not_given_to_a_changed_copy_of_the_optimal_agent():
    agent = load_agent("optimal", rules="mini")
    agent.act = load_agent("greedy", rules="mini").act
    assert evaluate(agent, games=100).exact == evaluate("greedy", rules="mini", games=2).exact


class Spy(Agent):
    def __init__(self, game):
        super().__init__(game)
        self.seeds = set()

    def act(self, observation, mask, rng):
        self.seeds.add(str(rng.bit_generator.seed_seq.entropy))
        return mask.argmax(axis=1)


def test_an_agents_generator_does_not_carry_the_seed_of_the_dice():
    spy = Spy(load_agent("random", rules="mini", players=2).game)
    gymnasium.make("General-v0", rules="mini", players=2, opponent=spy, seat=1).reset(seed=424242)
    evaluate(spy, games=2, seed=424242)
    arena([spy, "random"], games=2, seed=424242)
    assert spy.seeds and not any("424242" in seed for seed in spy.seeds)
