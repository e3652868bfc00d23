"""A turn's plan in words, from how the search's tries of it ended. A plan is told as a move is."""

import numpy as np

from agents.games.adapter import Data
from agents.games.conquest.planner import CampaignPlanner
from general_env.game import State
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest

FELLING = ("plan_fell", "plan_fell_last", "plan_cards", "plan_cards_last")
_WORTH_TELLING = 0.3  # The least share of the tries that must reach a goal.
_HUNTS_REVIEWED, _A_REAL_CHANCE = 10, 0.4


def plan_of(game: Conquest, now: np.void, endings: State) -> Data | None:
    """The largest goal that the mover often reaches: a kill, a continent or a card. Its "chance" is how often."""
    if not s.TRADE <= now["phase"] <= s.OCCUPY:
        return None
    mover, size = now["mover"], len(game.names)
    before, after = now["owner"][:size], endings["owner"][:, :size]
    for plans in (_kills(now, before, after), _continents(game, before == mover, after == mover)):
        if likely := [plan for plan in plans if plan["chance"] >= _WORTH_TELLING]:
            return max(likely, key=lambda plan: plan["chance"])
    conquers = float(((after == mover) & (before != mover)).any(axis=1).mean())
    return {"action": "plan_card", "chance": conquers} if conquers >= _WORTH_TELLING and not now["conquered"] else None


def likeliest_hunts(game: Conquest, positions: State) -> list[int]:
    """Which of a game's positions begin the few turns with the best chances of a kill."""
    trading = np.flatnonzero((positions["phase"] == s.TRADE) & (positions["conquered"] == 0))
    starts = trading[np.unique(positions["turns_left"][trading], return_index=True)[1]]
    chances = CampaignPlanner(game).plans(positions[starts])[0][:, : game.players].max(axis=1, initial=0)
    count = min(_HUNTS_REVIEWED, np.count_nonzero(chances >= _A_REAL_CHANCE))
    return sorted(starts[np.argsort(-chances)[:count]].tolist())


def _kills(now: np.void, before: np.ndarray, after: np.ndarray) -> list[Data]:
    plans, rivals = [], sorted(set(before.tolist()) - {now["mover"]})
    for seat in rivals:
        count, for_cards = int((before == seat).sum()), bool(now["hand_sizes"][seat]) and len(rivals) > 1
        chance = float((after != seat).all(axis=1).mean())
        plans.append(
            {"action": FELLING[2 * for_cards + (count == 1)], "player": seat, "count": count, "chance": chance}
        )
    return plans


def _continents(game: Conquest, held_before: np.ndarray, held_after: np.ndarray) -> list[Data]:
    return [
        {"action": "plan_continent", "continent": name, "chance": float(held_after[:, members].all(axis=1).mean())}
        for name, members in game.regions.items()
        if not held_before[members].all()
    ]
