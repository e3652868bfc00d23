"""The zips that users saved from an agent's `.model` load, learn and play. Their pickles name our classes."""

import sysconfig

import pytest
from released import RELEASES, entries_of, recorded, run_with_its_code
from sb3_contrib import MaskablePPO
from seeded_play import agents_moves, models_moves
from stable_baselines3 import DQN
from support.runs import summary_of
from torch.nn.utils import parameters_to_vector

from agents.registry import load_agent
from agents.vec_env import make_vec_env
from general_env import make_game

pytestmark = [
    pytest.mark.usefixtures("own_registry"),
    pytest.mark.filterwarnings("ignore:.*forfeits", "ignore:The number of environments"),
]
MODELS = entries_of("models.json")
# Their networks give a value for each of three seats, and the stock class's buffer takes one.
NEVER_LEARNED = [("1.1", "three-ppo"), ("1.1", "mix")]
# Their pickles hold bytecode, which only the version of Python that made it can run.
WITH_BYTECODE = [("1.1", "graph"), ("1.1", "mix"), ("1.1", "rule-with-state")]


class Saved:
    """A run's zip, with what its user knows of it."""

    def __init__(self, release, run):
        folder, self.facts = run_with_its_code(release, run)
        summary = summary_of(folder)
        python = summary["versions"]["python"].rpartition(".")[0]
        if (release, run) in WITH_BYTECODE and python != sysconfig.get_python_version():
            pytest.skip(f"this zip holds bytecode of Python {python}")
        self.file = RELEASES[release] / f"models/{run}.zip"
        self.algorithm = DQN if summary["algo"] == "dqn" else MaskablePPO
        self.env_id, self.game = summary["env"], {"rules": summary["rules"], "players": summary["players"]}
        self.form = summary["config"]["env"]["observation"] if "config" in summary else "features"


@pytest.mark.parametrize(("release", "run"), MODELS)
def test_a_saved_model_loads_and_makes_the_same_moves(release, run):
    saved = Saved(release, run)
    moves = models_moves(saved.algorithm.load(saved.file), make_game(saved.env_id, **saved.game), saved.form)
    assert moves == recorded("models.json", release)[run]


@pytest.mark.parametrize(("release", "run"), MODELS)
def test_a_saved_model_plays_as_an_agent(release, run):
    saved = Saved(release, run)
    assert agents_moves(load_agent(f"sb3:{saved.file}", saved.env_id, **saved.game)) == saved.facts["moves"]


@pytest.mark.parametrize(("release", "run"), [model for model in MODELS if model not in NEVER_LEARNED])
def test_a_saved_model_learns_on(release, run):
    saved = Saved(release, run)
    envs = make_vec_env(saved.env_id, num_envs=8, observation=saved.form, **saved.game)
    model = saved.algorithm.load(saved.file, env=envs, seed=0)
    before = parameters_to_vector(model.policy.parameters())
    after = parameters_to_vector(model.learn(128).policy.parameters())
    assert after.isfinite().all()
    assert not after.equal(before)
