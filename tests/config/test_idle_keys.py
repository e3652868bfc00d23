"""A key that would do nothing is refused where the user gives it, and left out where it is inherited."""

import json
from pathlib import Path

import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from agents.plugins import register
from agents.studies.study import Study
from agents.training.plan import plan_new_run
from general_env import make_game


@pytest.fixture(autouse=True)
def parts(own_registry):
    own_registry()
    register("policy", "mine", MaskableActorCriticPolicy)
    register("algo", "stock", MaskablePPO)


def study(text):
    Path("s.yaml").write_text(text)
    return Study("s.yaml", Path("out")).grid_jobs()


@pytest.mark.parametrize(
    ("cause", "idle"),
    [
        ("network.policy=mine", "network.width=64"),
        ("network.policy=mine", "optimizer.muon=false"),
        ("network.policy=mine", "ppo.log_barrier=0.5"),
        ("algo=stock", "optimizer.learning_rate=0.1"),
        ("env.id=Conquest-v0", "env.exploring_starts=0.3"),
        ("env.id=Orders-v0", "network.group_actions=true"),
        ("env.opponent=self", "env.past_selves=2"),
        ("env.id=General-v0", "env.rules.upper_bonus.at=60"),
    ],
)
def test_it_is_refused_beside_its_cause_and_left_out_below_it(cause, idle, capfd):
    key, value = idle.split("=")
    with pytest.raises(ValueError, match=f"{key} would do nothing, since"):
        plan_new_run({}, [cause, idle])
    if key not in ("env.rules.upper_bonus.at", "network.group_actions"):  # Idle anyway, and at its default.
        assert plan_new_run({key: value}, [cause]).config == plan_new_run({}, [cause]).config
        assert f"{key} is left out, since" in capfd.readouterr().err


def test_a_recipe_and_a_copy_of_a_runs_config_are_inherited(capfd):
    config = plan_new_run("quickstart", ["network.policy=mine"]).config
    assert config.network.width == 128
    assert "network.width, network.depth, optimizer.muon_learning_rate" in capfd.readouterr().err
    Path("copy.json").write_text(json.dumps(config.as_data()))
    assert plan_new_run("copy.json").config == config
    assert capfd.readouterr().err == ""


def test_a_sweep_over_it_is_refused_unless_an_earlier_release_began_it():
    text = "overrides: {network.policy: mine}\ngrid: {network.width: [32, 64]}"
    with pytest.raises(ValueError, match=r"s\.yaml, line 2: network\.width would do nothing"):
        study(text)
    Path("out/network.width=32/seed-0").mkdir(parents=True)
    assert [job.plan.config.network.width for job in study(text)] == [32, 64]


@pytest.mark.parametrize(
    ("env_id", "text", "cause"),
    [
        ("General-v0", "upper_bonus: {at: 60}", "line 1: upper_bonus.at would do nothing"),
        ("Yahtzee-v0", "served: any_full_throw", "no box pays more for a served hand"),
        ("General-v0", "boxes: [ones, chance]\nfive_counts_as: [full_house]", "no box needs full_house"),
        ("Conquest-v1", "alliances: false\nalliance_rounds: 5", "there are no alliances"),
        ("General-v0", "", "holds no settings"),
        ("General-v0", "# rolls: 2\n", "holds no settings"),
    ],
)
def test_a_rules_file_that_does_less_than_it_says_is_refused(env_id, text, cause):
    Path("rules.yaml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        make_game(env_id, rules="rules.yaml")
    with pytest.raises(ValueError, match=cause.removeprefix("line 1: ")):
        plan_new_run({"env": {"id": env_id, "rules": "rules.yaml"}})


def test_stored_rules_and_every_bundled_card_pass():
    stored = make_game("General-v0").rules.model_dump() | {"upper_bonus": {"at": 60, "points": 0}}
    assert make_game("General-v0", rules=stored).rules.upper_bonus.at == 60
    for card in make_game("General-v0").rules.named_files():
        assert plan_new_run({"env": {"id": "Yahtzee-v0", "rules": card}}).config.env.game().rules == (
            make_game("Yahtzee-v0", rules=card).rules
        )
