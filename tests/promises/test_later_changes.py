"""Changes that later releases may make, planted here: what the first release stored must not notice them."""

import csv
import json
from pathlib import Path

import pytest
from released import copy_of, recorded
from support import files
from support.table import open_table

from agents.config import reading
from agents.runs.archives import read_archive, write_archive
from agents.studies.study import Study
from agents.table import rulebooks
from agents.table.adapters import adapter_for, stored_adapter
from agents.train import resume, train
from general_env import make_game
from general_env.games.dice.game import General
from general_env.games.dice.rules import GeneralRules

pytestmark = pytest.mark.usefixtures("short_evaluations", "no_plots")


class RulesWithAnotherKey(GeneralRules):
    novelty: int = 0


@pytest.fixture
def another_rules_key(monkeypatch):
    monkeypatch.setattr(General, "rules_type", RulesWithAnotherKey)
    stored_adapter.cache_clear()
    yield
    stored_adapter.cache_clear()


@pytest.fixture
def retune(monkeypatch):
    def with_epochs(epochs):
        Path("bundled").mkdir(exist_ok=True)
        Path("bundled/quickstart.yaml").write_text(f"ppo: {{epochs: {epochs}}}")
        monkeypatch.setattr(reading, "_BUNDLED", Path("bundled").resolve())

    return with_epochs


@pytest.mark.parametrize("study", ["grid", "search"])
def test_an_old_study_trains_nothing_after_a_retuning_and_a_new_rules_key(study, retune, another_rules_key, command):
    retune(7)
    before = files(copy_of("studies", "studies"))
    status, _, error = command("sweep", "--config", f"studies/{study}.yaml", "--out", f"studies/{study}")
    assert status == 0, error
    assert "'quickstart' has changed since this study began" in error
    assert {path: data for path, data in files("studies").items() if path.name != ".lock"} == {
        path: data for path, data in before.items() if path.name != ".lock"
    }


def test_a_new_study_keeps_the_recipe_that_it_began_on(retune):
    def epochs(out):
        return Study("s.yaml", Path(out)).grid_jobs()[0].plan.config.settings.epochs

    Path("s.yaml").write_text("base: quickstart")
    Path("begun").mkdir()
    retune(2)
    (begun := Study("s.yaml", Path("begun"))).grid_jobs()
    begun.keep_records()
    retune(3)
    assert (epochs("begun"), epochs("fresh")) == (2, 3)


def test_runs_from_before_and_after_a_new_rules_key_form_one_setting(another_rules_key, command):
    old = copy_of("studies/search/trial-000/seed-0", "runs/old")
    new = train(old / "config.yaml", overrides={"seed": 1}, out="runs/new")
    assert "novelty" in json.loads((new / "summary.json").read_text())["rules"]
    assert command("report", "runs")[0] == 0
    rows = csv.DictReader(Path("report/results.csv").read_text("utf-8-sig").splitlines())
    assert [row["runs"] for row in rows if row["runs"]] == ["2"]


def test_old_games_export_as_they_did_after_a_new_rules_key(another_rules_key, waiting_agents):
    with open_table(copy_of("table", "data")) as table:
        for number, export in recorded("table/exports.json").items():
            assert table.ask(f"games/{number}/export") == export
            game = make_game(export["env"], rules=export["rules"], players=len(export["seats"]))
            assert table.host.load(int(number)).adapter is adapter_for(game)


def test_records_stay_together_after_a_new_rules_key(request):
    before = rulebooks.id_of(adapter_for(make_game("General-v0", rules={"rolls": 2})))
    request.getfixturevalue("another_rules_key")
    assert rulebooks.id_of(adapter_for(make_game("General-v0", rules={"rolls": 2}))) == before


def test_checkpoints_are_stored_by_name_and_one_from_the_future_is_refused():
    run = resume(copy_of("studies/search/trial-000/seed-0", "run"), overrides={"total_steps": 65})
    checkpoint = read_archive(newest := max((run / "checkpoints").iterdir()))
    assert checkpoint["optimizer"].keys() == checkpoint["policy"].keys()
    assert checkpoint["env"]["matches"]["state"]["dice"].shape[1:] == (5,)
    write_archive(newest, checkpoint | {"format": 99})
    with pytest.raises(ValueError, match="format 99, and this release reads formats up to 3"):
        resume(run, overrides={"total_steps": 1000})
