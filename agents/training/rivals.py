"""Whom a run is judged against: the opponents that it trains against or, in self-play, the game's usual rival."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath

from agents.config.schema import PAST, Config
from agents.games.catalogue import KITS
from general_env.game import Game
from general_env.opponents import SELF

POOL = "pool"  # In a tag, it stands for the mean over several rivals, each as often as training meets it.


def rivals_of(config: Config) -> dict[str, int]:
    """The rivals by their names in tags, each with how often the config names it. Alone, there are none."""
    named = Counter(tag_name(name) for name in config.env.opponents if name not in (SELF, PAST))
    return dict(named) or usual_rivals(config.env.game())


def usual_rivals(game: Game) -> dict[str, int]:
    return {KITS[game.id].rival: 1} if game.players > 1 else {}


def tag_name(opponent: str) -> str:
    """An entry of `env.opponent`, as the last part of a tag: `./opponent/2` is `opponent-2`."""
    parts = PurePath(opponent).parts[-2:]
    return re.sub(r"[^\w.:-]+", "-", "-".join(parts)).strip("-.").lower()


def objective(game: Game, rivals: Mapping[str, int]) -> str:
    """The tag of the curve that a run with these rivals is there to raise."""
    if not rivals:
        return "eval/mean_score"
    return f"eval/{'winnings' if game.stakes else 'share'}/{POOL if len(rivals) > 1 else next(iter(rivals))}"
