"""The command's part in a run that torchrun spreads over processes or machines."""

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from agents.system.errors import Interrupted, LostRank

if TYPE_CHECKING:
    from agents.learning.ranks import Ranks


def lead_or_follow(lead: Callable[["Ranks | None"], None]) -> None:
    """Call `lead`, unless this is a follower. Outside of torchrun, it gets no ranks."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        lead(None)
        return
    from agents.learning.links import Gloo
    from agents.learning.ranks import Order, Ranks
    from agents.training.following import follow

    with contextlib.closing(Gloo()) as link:
        ranks = Ranks(link.rank, link.size)
        ranks.link = link
        if ranks.rank:
            follow(ranks)
            if ranks.signals:  # As the leader ends, or torchrun would wait here for a success of all.
                raise SystemExit(128 + ranks.signals[0])
            return
        stop = None
        try:
            lead(ranks)
        except Interrupted as interrupted:  # The run is saved. After any other error, the others lose their leader.
            stop = interrupted
        with contextlib.suppress(LostRank):
            ranks.give(Order.STOP)
        if stop:
            raise stop
