"""A Minari dataset of our games, as experience to learn from."""

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import minari
import numpy as np
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.storage import get_dataset_path

from agents.system.files import writing_to
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.machine import require_memory
from general_env.registry import game_from
from general_env.settings.document import Document

if TYPE_CHECKING:
    from agents.learning.recorded_env import Recording

os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")  # Some disks have no locks, and a dataset is written only once.


def require_dataset_of(dataset_id: str, game: Game) -> str:
    """Refuse a dataset that is missing, or that has games of another kind. Returns a digest of its files."""
    data = path_of(dataset_id) / "data"
    if not data.is_dir():
        raise UserError(f"there is no dataset {dataset_id} in {data.parent}. agents.record --minari writes one")
    try:
        metadata = MinariStorage.read_raw_metadata(data)
        spec = json.loads(metadata["env_spec"])
        # Without its spaces, Minari would import and run whatever the spec names.
        json.loads(metadata["observation_space"]), json.loads(metadata["action_space"])
        keywords = spec["kwargs"]
        recorded = game_from(spec["id"], Document(keywords.get("rules") or {}), keywords.get("players"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"the dataset {dataset_id} does not say which of our games it has: {error}") from None
    if (recorded.id, recorded.players, recorded.rules) != (game.id, game.players, game.rules):
        raise UserError(f"the dataset {dataset_id} has games of {recorded}, and this run is for {game}")
    if (form := keywords.get("observation", "dict")) != "dict":
        raise UserError(
            f"the dataset {dataset_id} holds {quoted(form)}. To train on it, record it without --observation"
        )
    digest = hashlib.sha256()
    for path in sorted(path for path in data.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def read_recording(dataset_id: str, game: Game) -> "Recording":
    from agents.learning.recorded_env import Recording  # Only now, since it imports torch.

    require_dataset_of(dataset_id, game)
    size = sum(path.stat().st_size for path in (path_of(dataset_id) / "data").iterdir())
    require_memory(2 * size, f"the dataset {dataset_id}", "Record fewer games.")
    try:
        episodes = list(minari.load_dataset(dataset_id))
        views = {key: np.concatenate([episode.observations[key] for episode in episodes]) for key in game.view_space}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UserError(f"the dataset {dataset_id} must hold games with dict observations: {error}") from None

    def column(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.append(getattr(episode, name), 0) for episode in episodes]).astype(dtype)

    moves = column("actions", np.int64), column("rewards", np.float32)
    starts = np.cumsum([0, *(len(episode.actions) + 1 for episode in episodes[:-1])])
    terminated, truncated = column("terminations", bool), np.zeros(len(moves[0]), bool)
    truncated[starts - 2] = ~terminated[starts - 2]  # Each episode's last move.
    return Recording(views, game.mask(views), *moves, terminated, truncated, starts)


def path_of(dataset_id: str) -> Path:
    """A dataset's folder or, for "", the one that holds them all."""
    try:
        parse_dataset_id(dataset_id or "any-v0")
    except (ValueError, TypeError):
        form = "general/optimal-v0, with two letters or more before any /"
        raise UserError(f"a dataset's id looks like {form}, unlike {quoted(dataset_id)}") from None
    with writing_to("Minari's folder of datasets"):  # It makes that folder.
        return get_dataset_path(dataset_id).absolute()
