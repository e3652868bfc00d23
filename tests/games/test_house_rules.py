"""Any valid house rules give legal games, whose mean is what the solver says."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DICE_GAMES

from agents.registry import load_agent
from agents.scoring.measuring import measure
from general_env import BOXES

RULES = st.fixed_dictionaries(
    {"rolls": st.integers(1, 6)},
    optional={
        "points": st.dictionaries(st.sampled_from(BOXES[6:]), st.integers(0, 1000)),
        "served": st.sampled_from(["first_roll", "any_full_throw"]),
        "straights": st.lists(st.sampled_from(list(itertools.combinations(range(1, 7), 5))), max_size=6),
        "five_counts_as": st.lists(st.sampled_from(["four_of_a_kind", "full_house"]), max_size=2),
    },
)


@settings(max_examples=10)
@given(st.sampled_from(DICE_GAMES), RULES)
def test_sampled_games_agree_with_the_solver(env_id, rules):
    best, club = (load_agent(name, env_id, rules=rules) for name in ("optimal", "heuristic"))
    for agent in (best, club):  # An illegal move would raise.
        result = measure(agent.game, agent, games=600, sweep=False)
        assert result.mean == pytest.approx(result.optimum - result.points_lost, abs=result.ci95[1] - result.ci95[0])
        assert (result.points_lost == 0) == (agent is best)
