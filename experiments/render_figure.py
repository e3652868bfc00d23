"""Draws docs/images/render.png."""

from pathlib import Path

import gymnasium
import numpy as np
from PIL import Image


def main() -> None:
    env = gymnasium.make("general_env:General-v0", render_mode="rgb_array")
    card = [2, -1, 9, -1, -1, 24, 20, -1, -1, -1]
    env.reset(options={"position": {"dice": [5, 5, 5, 2, 2], "locked": [1, 1, 1, 0, 0], "roll": 2, "scorecard": card}})
    Image.fromarray(np.asarray(env.render())).save(Path(__file__).parent.parent / "docs/images/render.png")


if __name__ == "__main__":
    main()
