"""What a run would need in memory, worked out before any of it is taken."""

from agents.config.schema import Config
from general_env.machine import require_memory

_FLOAT = 4
_COPIES_OF_A_WEIGHT = 10  # Itself, its gradient, the optimiser's state, a target network, and a checkpoint's.
_TENSORS_A_LAYER = 4
_COPIES_OF_A_BUFFER = 3  # Sampling from it and saving it both copy.
_BYTES_A_GAME = 4000  # Its state, views, masks and info.


def require_room_for_network(config: Config) -> None:
    require_memory(_network_bytes(config), "the network", "Lower network.width or network.depth.")


def training_needs(config: Config, inputs: int, actions: int, places: int) -> dict[str, int]:
    """Bytes, by what they are for and which keys set them. A graph network has hidden numbers for all its `places`."""
    games, network = config.env.num_envs, config.network
    a_pass = _FLOAT * (_TENSORS_A_LAYER * network.depth * network.width * places + inputs + 16 * actions)
    shape = config.shape
    buffer, rows = f"{config.algo}.{shape.kept_key}", games * shape.kept_steps
    a_row = _FLOAT * (2 * inputs + 10) + 2 * actions  # A position and the next, with their masks.
    batch, batch_key = shape.batch_size or rows, f"{config.algo}.batch_size" if shape.batch_size else buffer
    return {
        "the games: lower env.num_envs": games * (_BYTES_A_GAME + _FLOAT * (inputs + 3 * network.width)),
        "the network: lower network.width or network.depth": _network_bytes(config),
        f"the buffer: lower {buffer} or env.num_envs": rows * a_row * _COPIES_OF_A_BUFFER,
        f"a batch: lower {batch_key} or network.width": batch * a_pass,
    }


def _network_bytes(config: Config) -> int:
    return _FLOAT * _COPIES_OF_A_WEIGHT * config.network.depth * config.network.width**2
