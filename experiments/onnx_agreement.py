"""How often onnxruntime picks each shipped agent's own move. It needs the `onnx` extra."""

from typing import Any

import numpy as np
import onnxruntime

from agents.games.catalogue import KITS
from agents.games.kit import LOOKAHEAD
from agents.interop.onnx_file import as_onnx
from agents.lookup.names import shipped_folders
from agents.players.batches import lineup, play_out
from agents.registry import load_agent
from agents.system.console import show_table
from general_env.game import View

_POSITIONS = 10_000


def agreement(agent: Any, session: Any, positions: int, games_at_once: int = 64) -> float:
    """Over positions that are drawn from the agent's own games."""
    game, rng, same = agent.game, np.random.default_rng(0), list[bool]()

    def compare(seat: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
        inputs = {"observation": agent.encoder.encode(view), "mask": game.mask(view)}
        same.extend(session.run(["action"], inputs)[0] == actions)

    while len(same) < positions:
        play_out(game, game.start(games_at_once, rng), lineup(game, [agent] * game.players, rng), rng, seen=compare)
    return float(rng.permutation(same)[:positions].mean())


def main() -> None:
    rows = []
    for folder in (folder for env_id in KITS for folder in shipped_folders(env_id) if folder.name != LOOKAHEAD):
        agent: Any = load_agent(folder)
        share = agreement(agent, onnxruntime.InferenceSession(as_onnx(agent)), _POSITIONS)
        rows.append([str(agent.game), folder.name, f"{share:.2%}"])
    show_table(["game", "agent", f"the same move, of {_POSITIONS:,}"], rows)


if __name__ == "__main__":
    main()
