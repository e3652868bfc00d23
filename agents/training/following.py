"""What each process of a run but the leader does: it trains on its share of the games, as the leader orders."""

import contextlib
import io
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from agents.config.parts import NO_PARTS
from agents.config.resolving import resolve
from agents.config.schema import Config
from agents.learning.links import Pipes
from agents.learning.ranks import Order, Ranks
from agents.runs.folder import RunFolder
from agents.system.cli import collect_garbage_rarely
from agents.system.signals import deferred_signals
from agents.system.user_code import UserCode
from agents.training.building import computing_on, make_trainer
from agents.training.evaluations import Evaluator
from agents.training.plan import Plan
from agents.training.rivals import rivals_of
from general_env.settings.document import Document

_KINDS = ("game", "features", "policy", "algo", "wrapper")  # Callbacks run in the leader alone.


def warm_up(code: UserCode, settings: dict[str, Any], scores_baselines: bool) -> None:
    """While the leader gets ready, compile and score the baselines for it. Both are cached."""
    collect_garbage_rarely()
    with contextlib.redirect_stderr(io.StringIO()):  # The leader gives the same notices.
        code.run()
        config = _config_of(settings)
        if scores_baselines:
            Evaluator(config.env.game(), config.evaluation, rivals_of(config)).cache_baselines()
        config.env.game().start(1, np.random.default_rng(0))  # Numba takes a while over the first function it loads.


def follow_locally(pipe: Connection, rank: int, size: int) -> None:
    ranks = Ranks(rank, size)
    ranks.link = Pipes({0: pipe})
    with pipe, contextlib.redirect_stderr(io.StringIO()):
        follow(ranks)


def follow(ranks: Ranks) -> None:
    """Until the leader stops. A signal to this process is passed on to it, so that it saves first."""
    with deferred_signals() as ranks.signals, tempfile.TemporaryDirectory() as scratch:
        if ranks.next_order() is Order.STOP:
            return
        message = ranks.receive(0)
        config = _config_of(message).model_copy(update={"precision": message["precision"]})
        opponents = [_opponent(given, Path(scratch, place)) for place, given in message["opponents"].items()]
        with computing_on(message["threads"]):
            plan = Plan(config, NO_PARTS.with_named(config, _KINDS), opponents=opponents)
            trainer = make_trainer(plan, ranks=ranks, threads=message["threads"])
            trainer.restore(message["state"] | message["own"], with_games=bool(message["own"]))
            while (order := ranks.next_order()) is not Order.STOP:
                if order is Order.ADVANCE:
                    trainer.advance()
                else:
                    ranks.send(0, trainer.games_snapshot())


def _config_of(settings: dict[str, Any]) -> Config:
    document = Document(settings["config"])
    document.put(("env", "stakes"), settings["stakes"], {})
    return resolve(document)


def _opponent(given: str | dict[str, Any], folder: Path) -> str | RunFolder:
    if isinstance(given, str):
        return given
    folder.mkdir()
    for name, data in given.items():
        data.tofile(folder / Path(name).name)
    return RunFolder(folder)
