"""Learning from a recorded dataset, without playing."""

import json
import shutil
from pathlib import Path

import minari
import numpy as np
import pytest
import torch
from support import next_rollout, trainer_for, weights
from support.runs import own_config, train_in_two_parts

from agents.evaluate import evaluate
from agents.plugins import LearningRule, register
from agents.record import main as record
from agents.train import resume, train
from general_env.matches import Matches

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
DATASET = "mini/optimal-v0"


class Cloning(LearningRule):
    def update(self, rollout):
        logits, _ = self.network(rollout.observations, rollout.masks)
        self.descend(torch.nn.functional.cross_entropy(logits, rollout.actions))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINARI_DATASETS_PATH", str(folder := tmp_path_factory.mktemp("datasets")))
        record(["optimal", "--rules", "mini", "--games", "40", "--minari", DATASET])
    return folder


@pytest.fixture(autouse=True)
def datasets(recorded, monkeypatch, own_registry):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(shutil.copytree(recorded, Path("datasets").resolve())))
    register("algo", "cloning", Cloning)


def test_a_rule_learns_from_a_dataset_and_no_game_is_played(monkeypatch):
    trainer = trainer_for(own_config("cloning", dataset=DATASET, total_steps=10_000))
    with monkeypatch.context() as patch:
        patch.delattr(Matches, "step")
        while not trainer.finished:
            trainer.advance()
    assert evaluate(trainer.agent(), games=2).percent_of_optimum > 60


def test_a_rollout_holds_the_datasets_own_transitions():
    trainer, moves = trainer_for(own_config("cloning", dataset=DATASET, cloning={"rollout_steps": 20})), set()
    game, rollout = trainer.game, next_rollout(trainer)
    for episode in minari.load_dataset(DATASET):
        seen = [row.tobytes() for row in game.features(episode.observations)]
        rewards, following = np.float32(episode.rewards * game.reward_scale).round(3), [*seen[1:-1], None]
        moves |= set(zip(seen, episode.actions, rewards, following, strict=False))
    columns = rollout.observations, rollout.actions, rollout.rewards, rollout.next_observations, rollout.terminated
    for now, action, reward, later, ended in zip(*(column.numpy() for column in columns), strict=True):
        assert (now.tobytes(), action, reward.round(3), None if ended else later.tobytes()) in moves
    assert rollout.terminated.sum() > 32
    with pytest.raises(ValueError, match="no values, since it comes from a dataset"):
        rollout.advantages()


def test_dqn_on_a_dataset_resumes_exactly_and_only_on_the_same_games():
    settings = own_config("dqn", dataset=DATASET)
    assert weights(train_in_two_parts(settings, 256)) == weights(train(settings))
    shutil.rmtree("datasets/mini")
    record(["random", "--rules", "mini", "--games", "2", "--minari", DATASET])
    with pytest.raises(ValueError, match="has other games than when parts was trained"):
        resume("parts", overrides={"total_steps": 1024})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"algo": "ppo"}, "ppo learns only from its own play"),
        ({"dataset": "mini/none-v0"}, "there is no dataset mini/none-v0"),
        ({"dataset": "../x"}, "a dataset's id looks like"),
        ({"env": {"rules": {"rolls": 2}}}, "has games of General-v0 for 1 player.*and this run is for"),
    ],
)
def test_what_cannot_work_is_refused(changes, cause):
    with pytest.raises(ValueError, match=cause):
        train(own_config("cloning", dataset=DATASET) | changes)


def test_a_dataset_without_its_spaces_is_refused_since_minari_would_run_what_it_names():
    file = Path("datasets", DATASET, "data/metadata.json")
    file.write_text(json.dumps({key: it for key, it in json.loads(file.read_text()).items() if key != "action_space"}))
    with pytest.raises(ValueError, match="does not say which of our games"):
        train(own_config("cloning", dataset=DATASET))
