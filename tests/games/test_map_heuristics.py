import numpy as np
from support.maps import on_each_map, random_play

from agents.evaluate import evaluate
from agents.registry import load_agent


@on_each_map
def test_the_heuristic_beats_random_play_by_its_own_legal_choices(env_id, name):
    agent = load_agent("heuristic", env_id, rules={"map": name})
    assert evaluate(agent, opponent="random", games=200).share >= 0.97
    for _, state in zip(range(300), random_play(agent.game, 30), strict=False):
        view = agent.game.view(state, agent.game.seat(state))
        anything = np.ones((len(state), agent.game.n_actions), bool)
        assert agent.game.mask(view)[np.arange(len(state)), agent.act(view, anything, None)].all()
