"""What a run would need in memory, worked out before any of it is taken."""

from agents.runs.config import Config
from general_env.machine import require_memory

_FLOAT = 4
_COPIES_OF_A_WEIGHT = 10  # Itself, its gradient, the optimiser's state, a target network, and a checkpoint's.
_TENSORS_A_LAYER = 4
_COPIES_OF_A_BUFFER = 3  # Sampling from it and saving it both copy.
_BYTES_A_GAME = 4000  # Its state, views, masks and info.


def require_room_for_network(config: Config) -> None:
    require_memory(_network_bytes(config), "the network", "Lower network.width or network.depth.")


def training_needs(config: Config, inputs: int, actions: int) -> dict[str, int]:
    """Bytes, by what they are for and which keys set them."""
    games, network = config.env.num_envs, config.network
    a_pass = _FLOAT * (_TENSORS_A_LAYER * network.depth * network.width + inputs + 16 * actions)
    if config.algo == "ppo":
        buffer, rows, batch = (
            "ppo.rollout_steps",
            config.steps_per_update,
            min(config.ppo.batch_size, config.steps_per_update),
        )
        a_row = _FLOAT * (inputs + actions + 10)
    else:
        buffer, rows, batch = "dqn.replay_steps", games * config.dqn.replay_steps, config.dqn.batch_size
        a_row = _FLOAT * (2 * inputs + 8) + actions
    return {
        "the games: lower env.num_envs": games * (_BYTES_A_GAME + _FLOAT * (inputs + 3 * network.width)),
        "the network: lower network.width or network.depth": _network_bytes(config),
        f"the buffer: lower {buffer} or env.num_envs": rows * a_row * _COPIES_OF_A_BUFFER,
        f"a batch: lower {config.algo}.batch_size or network.width": batch * a_pass,
    }


def _network_bytes(config: Config) -> int:
    return _FLOAT * _COPIES_OF_A_WEIGHT * config.network.depth * config.network.width**2
