"""Training is saved before anything long, and outlasts a file that is in use."""

import errno
import json
import os
import signal
from pathlib import Path

import pytest
from support import board, curve, weights
from support.runs import logged, quick_config, report_rows, summary_of
from tensorboard.backend.event_processing import data_provider, plugin_event_multiplexer
from tensorboard.context import RequestContext
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams import api_pb2, backend_context, list_session_groups

from agents.learning.agent import NetworkAgent
from agents.train import resume, train
from agents.training.evaluations import Evaluator


class Killed(BaseException):
    pass


def kill():
    raise Killed


pytestmark = pytest.mark.usefixtures("short_evaluations")


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return train(quick_config(), out=tmp_path_factory.mktemp("reference") / "ppo/seed-0")


@pytest.fixture
def config_file():
    Path("c.json").write_text(json.dumps(quick_config()))
    return "c.json"


def during_evaluation(patch, step, event):
    """Returns a list that grows with each batch of moves that the agent makes at this step."""
    act, evaluate, batches, steps = NetworkAgent.act, Evaluator.evaluate, [], [None]

    def noted(evaluator, figures, at, *arguments, **options):
        steps.append(at)
        return evaluate(evaluator, figures, at, *arguments, **options)

    def watched(agent, *arguments):
        if steps[-1] == step:
            batches.append(step)
            if len(batches) == 2:
                event()
        return act(agent, *arguments)

    patch.setattr(NetworkAgent, "act", watched)
    patch.setattr(Evaluator, "evaluate", noted)
    return batches


def assert_resumes_to(reference):
    resume("run")
    assert weights("run") == weights(reference)
    assert summary_of("run")["results"] == summary_of(reference)["results"]
    for tag in board(reference).Tags()["scalars"]:
        assert tag.startswith("time/") or logged("run", tag) == logged(reference, tag)
        assert [step for step, _ in curve("run", tag)] == [step for step, _ in curve(reference, tag)]
        assert tag.startswith("time/") or curve("run", tag) == curve(reference, tag)


@pytest.mark.parametrize("step", [64, 128])
def test_a_signal_stops_an_evaluation_and_a_resume_makes_it(command, config_file, reference, step):
    with pytest.MonkeyPatch.context() as patch:
        batches = during_evaluation(patch, step, lambda: signal.raise_signal(signal.SIGTERM))
        status, _, error = command("train", "--config", config_file, "--out", "run")
    assert (status, len(batches)) == (128 + signal.SIGTERM, 2)
    assert f"Saved at step {step}, whose evaluation is still to be made" in error
    assert_resumes_to(reference)


def test_a_kill_in_the_last_evaluation_costs_no_training(command, reference):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        during_evaluation(patch, 128, kill)
        train(quick_config(), out="run")
    assert weights("run") == weights(reference)
    assert command("report", "run")[0] == 0
    assert report_rows("runs.csv")[0]["finished"] == "False"
    assert_resumes_to(reference)


def test_an_evaluation_shows_its_progress(command, config_file, monkeypatch):
    monkeypatch.setattr("agents.system.console._SECONDS_BETWEEN_LINES", 0)
    error = command("train", "--config", config_file, "env.rules=mini", "env.rules.rolls=1")[2]
    assert "scoring this run (ppo): 6 of 6 games, 18 moves" in error
    assert "scoring this run (ppo): the exact score" in error


@pytest.mark.parametrize("refusals", [2, 12], ids=["for a moment", "beyond a checkpoint"])
def test_a_file_that_windows_will_not_replace_does_not_end_training(reference, monkeypatch, refusals):
    refused = []

    def refusing(replace):
        def call(source, target):
            if Path(target).resolve() == Path("run/model.safetensors").resolve() and len(refused) < refusals:
                refused.append(target)
                raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
            replace(source, target)

        return call

    for name in ("replace", "rename"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert weights(train(quick_config(), out="run")) == weights(reference)
    assert len(refused) == refusals


@pytest.mark.parametrize(("writes", "place"), [(0, "the folder for temporary files"), (1, "runs:")])
def test_a_full_disk_at_the_start_is_named(command, config_file, monkeypatch, writes, place):
    room = [None] * writes

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    status, _, error = command("train", "--config", config_file)
    assert (status, list(Path().glob("runs/*"))) == (1, [])
    assert f"cannot write to {place}" in error
    assert "No space left on device. No run was started." in error


def test_hparams_has_a_row_for_each_run_and_the_columns_of_all(reference):
    runs = plugin_event_multiplexer.EventMultiplexer()
    runs.AddRun(str(reference), "ppo/seed-0")
    runs.AddRun(str(train(quick_config("dqn"), out="dqn/seed-0")), "dqn/seed-0")
    context = backend_context.Context(
        TBContext(data_provider=data_provider.MultiplexerDataProvider(runs.Reload(), "."))
    )
    request = api_pb2.ListSessionGroupsRequest(slice_size=9, allowed_statuses=api_pb2.Status.values())
    rows = list_session_groups.Handler(RequestContext(), context, "", request).run().session_groups
    assert {row.name: row.hparams["algo"].string_value for row in rows} == {"ppo/seed-0": "ppo", "dqn/seed-0": "dqn"}
    of_runs, of_provider = (
        context.hparams_metadata(RequestContext(), ""),
        context.hparams_from_data_provider(RequestContext(), "", None),
    )
    table = context.experiment_from_metadata(RequestContext(), "", True, of_runs, of_provider)
    assert {"ppo.epochs", "dqn.tau"} <= {column.name for column in table.hparam_infos}
    assert "eval/mean_score" in {metric.name.tag for metric in table.metric_infos}
