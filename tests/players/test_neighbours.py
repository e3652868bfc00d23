import pickle
import sys
from pathlib import Path

import gymnasium
import pytest

from agents.registry import load_agent

AT_THE_TOP = "import helpers.moves\ndef agent(observation, mask):\n    return helpers.moves.MOVE"
INSIDE = "def agent(observation, mask):\n    from helpers.moves import MOVE\n    return MOVE"


def student(name, code, move=None):
    Path(name).mkdir()
    Path(name, "agent.py").write_text(code)
    if move:
        Path(name, "helpers").mkdir()
        Path(name, "helpers/moves.py").write_text(f"MOVE = {move}")
    return f"{name}/agent.py"


def move_of(agent):
    return int(agent.predict(gymnasium.make("General-v0").reset(seed=0)[0])[0])


@pytest.mark.parametrize("code", [AT_THE_TOP, INSIDE], ids=["top", "inside"])
def test_agents_in_one_process_have_their_own_helpers(code):
    path = list(sys.path)
    cy, ben = load_agent(student("cy", code, 32)), load_agent(student("ben", code, 33))
    assert [move_of(agent) for agent in (ben, cy, ben, pickle.loads(pickle.dumps(cy)))] == [33, 32, 33, 32]
    with pytest.raises(ValueError, match="No module named 'helpers'"):
        load_agent(student("dan", AT_THE_TOP))
    assert sys.path == path


def test_the_program_and_the_agent_each_keep_a_module_of_the_same_name(monkeypatch):
    Path("tools.py").write_text("MOVE = 40")
    monkeypatch.syspath_prepend(Path.cwd())
    own = __import__("tools")
    file = student("cy", "def agent(observation, mask):\n    import tools, colorsys\n    return tools.MOVE")
    Path("cy/tools.py").write_text("MOVE = 32")
    Path("cy/colorsys.py").write_text("raise ImportError('a library comes first')")
    assert move_of(load_agent(file)) == 32
    assert sys.modules.pop("tools") is own
