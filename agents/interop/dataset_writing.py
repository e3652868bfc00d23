"""Writing games as a Minari dataset, which gets its name only when it is whole."""

import contextlib
import itertools
import os
import shutil
import uuid
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.namespace import create_namespace

from agents.interop.datasets import path_of
from agents.interop.episodes import Episode
from agents.system.console import notice
from agents.system.errors import RunError
from agents.system.locks import Lock
from general_env.errors import UserError
from general_env.game import Game

_ROOT_VARIABLE = "MINARI_DATASETS_PATH"
_STAGING = ".general-rl-"  # Minari passes over hidden folders.
_SAMPLED_EPISODES = 8
_BYTES_AN_ARRAY = 2700  # What HDF5 adds to each array of each episode.
_SPARE_BYTES, _LARGE = 20 * 10**6, 10**9


def require_free(dataset_id: str) -> None:
    if (path := path_of(dataset_id)).exists():
        raise UserError(f"the dataset {dataset_id} already exists, in {path}. Take another id or version")


def write_dataset(
    dataset_id: str,
    game: Game,
    episodes: Iterable[Episode],
    games: int,
    *,
    player: str,
    opponent: str | None = None,
    reference_scores: tuple[float, float] | None = None,
) -> Path:
    """Returns the dataset's folder. Nothing is left of a failure, and no other dataset is touched.

    `opponent` goes into the env's spec, so it must be a name that runs no code. `reference_scores` are the mean
    returns of random and of perfect play.
    """
    target, root = path_of(dataset_id), path_of("")
    sample = list(itertools.islice(episodes := iter(episodes), _SAMPLED_EPISODES))
    spec, (lowest, highest) = gymnasium.spec(game.id), reference_scores or (None, None)
    keywords = {"rules": game.rules.model_dump(mode="json"), "players": game.players, "opponent": opponent}
    try:
        with _staging(root) as staged:
            _require_room(root, sample, games)
            with _minari_root(staged), warnings.catch_warnings(action="ignore"):  # About fields such as the author's.
                minari.create_dataset_from_buffers(
                    dataset_id,
                    _buffers(itertools.chain(sample, episodes), root),
                    env=replace(spec, kwargs=spec.kwargs | keywords),
                    algorithm_name=player,
                    description=f"Games of {game}, played by {player}.",
                    ref_min_score=lowest,
                    ref_max_score=highest,
                )
            _publish(staged / dataset_id, dataset_id)
    except (OSError, RuntimeError) as error:  # h5py raises both.
        raise RunError(f"cannot write to {root}: {getattr(error, 'strerror', None) or error}") from error
    return target


def _require_room(root: Path, sample: Sequence[Episode], games: int) -> None:
    needed, free = games * np.mean([_bytes_of(episode) for episode in sample]), shutil.disk_usage(root).free
    size = f"{games:,} such games take about {needed / 1e9:.1f} GB"
    if needed + _SPARE_BYTES > free:
        raise UserError(f"{size}, and {root} has {free / 1e9:.1f} GB free. Lower --games, or set {_ROOT_VARIABLE}")
    if needed > _LARGE:
        notice(f"{size}.")


def _bytes_of(episode: Episode) -> int:
    arrays = *episode.observations.values(), episode.masks, episode.actions, episode.rewards
    return sum(array.nbytes for array in arrays) + (len(arrays) + 3) * _BYTES_AN_ARRAY


def _buffers(episodes: Iterable[Episode], root: Path) -> Iterator[EpisodeBuffer]:
    for episode in episodes:
        if shutil.disk_usage(root).free < _bytes_of(episode) + _SPARE_BYTES:  # HDF5 may crash on a full disk.
            raise OSError("the disk is full")
        moves = len(episode.actions)
        costs = {} if episode.costs is None else {"cost": np.append(episode.costs, 0)}
        yield EpisodeBuffer(
            observations=episode.observations,
            actions=episode.actions,
            rewards=episode.rewards,
            terminations=np.arange(moves) == moves - 1,
            truncations=np.zeros(moves, bool),
            infos={"action_mask": episode.masks.astype(np.int8)} | costs,
        )


@contextlib.contextmanager
def _staging(root: Path) -> Iterator[Path]:
    """A hidden folder of our own, locked while it is in use. Those that killed commands have left are cleared away."""
    for left in root.glob(f"{_STAGING}*/datasets"):  # That is made only once the lock is held.
        with contextlib.suppress(OSError), contextlib.closing(Lock(left.with_name("lock"))) as abandoned:
            if abandoned.take_unless_in_use():
                shutil.rmtree(left.parent, ignore_errors=True)
    (folder := root / f"{_STAGING}{uuid.uuid4().hex[:12]}").mkdir()
    try:
        with contextlib.closing(Lock(folder / "lock")) as lock:
            lock.wait()
            (folder / "datasets").mkdir()
            yield folder / "datasets"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _minari_root(folder: Path) -> Iterator[None]:
    """Minari takes the place of its datasets from the environment alone."""
    before = os.environ.get(_ROOT_VARIABLE)
    os.environ[_ROOT_VARIABLE] = str(folder)
    try:
        yield
    finally:
        del os.environ[_ROOT_VARIABLE]
        os.environ.update({} if before is None else {_ROOT_VARIABLE: before})


def _publish(whole: Path, dataset_id: str) -> None:
    if namespace := parse_dataset_id(dataset_id)[0]:
        with contextlib.suppress(ValueError):  # It is there already.
            create_namespace(namespace)
    for path in (whole / "data").iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    try:
        whole.rename(path_of(dataset_id))  # It fails if another command took the name first.
    except OSError:
        require_free(dataset_id)
        raise
