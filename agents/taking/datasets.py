"""Games as a Minari dataset."""

import shutil
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.storage import get_dataset_path

from agents.taking.episodes import Episode
from general_env.errors import UserError, quoted
from general_env.game import Game


def require_free(dataset_id: str) -> None:
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise UserError(f"a dataset's id looks like general/optimal-v0, unlike {quoted(dataset_id)}") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise UserError(f"the dataset {dataset_id} already exists, in {path}. Take another id or version")


def write_dataset(dataset_id: str, game: Game, episodes: Iterable[Episode], player: str, opponent: str | None) -> Any:
    """`opponent` goes into the env's spec, so it must be a name that runs no code. Nothing is left of a failure."""
    spec = gymnasium.spec(game.id)
    keywords = {"rules": game.rules.model_dump(mode="json"), "players": game.players, "opponent": opponent}
    try:
        with warnings.catch_warnings(action="ignore"):  # About each field that we leave empty, such as the author's.
            return minari.create_dataset_from_buffers(
                dataset_id,
                map(_buffer, episodes),
                env=replace(spec, kwargs=spec.kwargs | keywords),
                algorithm_name=player,
                description=f"Games of {game}, played by {player}.",
            )
    except BaseException:
        shutil.rmtree(get_dataset_path(dataset_id), ignore_errors=True)
        raise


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
