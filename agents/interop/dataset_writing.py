"""Writing games as a Minari dataset, which gets its name only when it is whole."""

import contextlib
import itertools
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import gymnasium
import minari
import numpy as np
from gymnasium.spaces import Discrete
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.namespace import create_namespace

from agents.interop import dataset_storage
from agents.interop.datasets import path_of
from agents.interop.episodes import Episode
from agents.system.console import notice
from agents.system.errors import RunError
from agents.system.files import writing_to
from agents.system.locks import Lock
from agents.system.processes import ChildProcess
from general_env.errors import UserError
from general_env.game import Game
from general_env.observations import encoder_for

_STAGING = ".general-rl-"  # Minari passes over hidden folders.
_SAMPLED_EPISODES = 8
_BYTES_AN_ARRAY = 2700  # What HDF5 adds to each array of each episode.
_BYTES_A_BATCH, _LARGE = 4 * 10**6, 10**9


def require_free(dataset_id: str) -> None:
    if (path := path_of(dataset_id)).exists():
        raise UserError(f"the dataset {dataset_id} already exists, in {path}. Take another id or version")


def write_dataset(
    dataset_id: str,
    game: Game,
    episodes: Iterable[Episode],
    games: int,
    form: str = "dict",
    *,
    player: str,
    opponent: str | None = None,
    reference_scores: tuple[float, float] | None = None,
) -> Path:
    """Returns the dataset's folder. Nothing is left of a failure, and no other dataset is touched.

    The observations get the `form`. `opponent` goes into the env's spec, so it must be a name that runs no code.
    `reference_scores` are the mean returns of random and of perfect play.
    """
    root, encoder = path_of(""), encoder_for(game, form)
    episodes = (replace(episode, observations=encoder.encode(episode.observations)) for episode in episodes)
    sample = list(itertools.islice(episodes, _SAMPLED_EPISODES))
    _require_room(root, sample, games)
    keywords = {"env_id": game.id, "rules": game.rules.model_dump(mode="json"), "players": game.players}
    spec = replace(gymnasium.spec(game.id), kwargs=keywords | {"opponent": opponent, "observation": form})
    metadata: dict[str, object] = {
        "dataset_id": dataset_id,
        "algorithm_name": player,
        "description": f"Games of {game}, played by {player}.",
        "minari_version": minari.__version__,
    }
    if reference_scores:
        metadata["ref_min_score"], metadata["ref_max_score"] = reference_scores
    with writing_to(root), _staging(root) as staged, contextlib.closing(ChildProcess()) as writer:
        try:
            writer.call(
                dataset_storage.create, staged / "data", encoder.space, Discrete(game.n_actions), spec, metadata
            )
            for batch in _batches(itertools.chain(sample, episodes)):
                writer.call(dataset_storage.add, batch)
        except RunError as error:
            raise RunError(f"cannot write to {root}. Is the disk or your quota full? HDF5: {error}") from None
        _publish(staged, dataset_id)
    return path_of(dataset_id)


def _require_room(root: Path, sample: Sequence[Episode], games: int) -> None:
    needed, free = games * np.mean([_bytes_of(episode) for episode in sample]), shutil.disk_usage(root).free
    size = f"{games:,} such games take about {needed / 1e9:.1f} GB"
    if needed > free:
        raise UserError(f"{size}, and {root} has {free / 1e9:.1f} GB free. Lower --games, or set MINARI_DATASETS_PATH")
    if needed > _LARGE:
        notice(f"{size}.")


def _bytes_of(episode: Episode) -> int:
    seen = episode.observations.values() if isinstance(episode.observations, dict) else [episode.observations]
    arrays = *seen, episode.masks, episode.actions, episode.rewards
    return sum(array.nbytes for array in arrays) + (len(arrays) + 3) * _BYTES_AN_ARRAY


def _batches(episodes: Iterable[Episode]) -> Iterator[list[EpisodeBuffer]]:
    batch, size = [], 0
    for episode in episodes:
        batch.append(_buffer(episode))
        size += _bytes_of(episode)
        if size >= _BYTES_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _buffer(episode: Episode) -> EpisodeBuffer:
    moves = len(episode.actions)
    costs = {} if episode.costs is None else {"cost": np.append(episode.costs, 0)}
    return EpisodeBuffer(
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
    for left in root.glob(f"{_STAGING}*/dataset"):  # That is made only once the lock is held.
        with contextlib.suppress(OSError), contextlib.closing(Lock(left.with_name("lock"))) as abandoned:
            if abandoned.take_unless_in_use():
                shutil.rmtree(left.parent, ignore_errors=True)
    (folder := root / f"{_STAGING}{uuid.uuid4().hex[:12]}").mkdir()
    try:
        with contextlib.closing(Lock(folder / "lock")) as lock:
            lock.wait()
            (folder / "dataset").mkdir()
            yield folder / "dataset"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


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
