import pytest
from support import DICE_GAMES
from support.maps import MAPS

from agents.evaluate import evaluate
from agents.lookup.resolving import agent_for
from agents.registry import load_agent
from agents.scoring.measuring import measure
from general_env import make_game
from general_env.errors import UserError


@pytest.mark.parametrize("env_id", DICE_GAMES)
def test_the_dice_agents_beat_the_heuristic(env_id):
    agent = load_agent("selfplay", env_id)
    assert measure(agent.game, agent, agent_for("heuristic", agent.game), sweep=False).share_ci95[0] > 0.52


@pytest.mark.parametrize(("env_id", "name"), [pair for pair in MAPS[:4] if pair[1] != "world"])
def test_the_map_agents_beat_the_heuristic(env_id, name):
    assert evaluate("selfplay", env_id, rules={"map": name}, games=60).share > 0.6


@pytest.mark.parametrize(
    ("name", "env_id", "most"),
    [("ppo", "yahtzee", 1.2), ("dqn", "yahtzee", 2.7), ("ppo", "yatzy", 1.3), ("ppo", "generala", 0.6)],
)
def test_the_agents_of_the_other_cards_lose_few_points(name, env_id, most):
    agent = load_agent(name, env_id)
    assert measure(agent.game, agent, games=500, sweep=False).points_lost < most


def test_a_specialist_brings_its_map_and_the_graph_network_plays_the_others():
    assert [load_agent("selfplay", env_id).game.variant for env_id in ("conquest", "Conquest-v1")] == ["isles", "world"]
    assert evaluate("selfplay", "conquest", rules={"map": "world"}, games=20).share > 0.6
    own_map = make_game("orders").map.model_dump()
    with pytest.raises(UserError, match="selfplay was trained for alpine and island, and not for"):
        load_agent("selfplay", "orders", rules={"map": own_map})
