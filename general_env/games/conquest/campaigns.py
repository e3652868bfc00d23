"""Campaigns: how a player could take all of a rival's territories, or the rest of a continent, within one turn.

A campaign starts from one or more of the attacker's territories, its bases. From each, a column of armies marches
through the wanted territories, and through others that lie between. Its chance is an estimate, which treats each
column's battles as one long battle.
"""

import numpy as np

from general_env.compiling import compiled, compiled_unchecked, wide
from general_env.games.conquest import state as s
from general_env.games.conquest.map_file import LargeMap
from general_env.games.conquest.odds import quick_odds
from general_env.games.conquest.rules import MAX_PLAYERS
from general_env.games.maps.chance import Record

NOWHERE = -1
FIRST_CONTINENT = MAX_PLAYERS  # A goal is a seat to fell, or this plus a continent to take.

# In armies.
_A_STEP = 0.7  # One army stays in each conquest, but its last defender throws only one die.
_A_FORK = 1.5  # A column that splits needs a margin for each part.
_AN_EXIT = 0.3  # Dead ends are taken first, which keeps a column whole for longest.
_HOPELESS = 0.85  # With less than this share of the mean cost, no route is looked for.
_LUCK = 1.2  # Times the root of a column's armies, this is about a standard deviation of its losses.
_PORTIONS = 8  # In which new armies are shared among the bases.
_SPLITS = 4  # After a conquest, so many equal parts of the armies may each move in or stay.
_UNREACHED = -1e9

_PLACES = LargeMap.most_territories
CAMPAIGN = np.dtype(
    [
        # From `survey`. For each territory: the most armies that any one column has to spare once it stands there,
        # that column's base, and the territory that it comes from.
        ("attacker", np.int64),
        ("spare", np.float64, _PLACES),
        *((name, np.int64, _PLACES) for name in ("origin", "via")),
        # From `plan`. The first `columns` of `bases` are in use, and `taken_by` gives each conquest's base.
        ("columns", np.int64),
        ("cost", np.float64),  # The mean number of armies that are lost or left behind.
        *((name, np.int64, _PLACES) for name in ("bases", "taken_by")),
        # For each base: the first and the last territory on its route, the defenders there, and the armies that
        # steps and forks take.
        *((name, np.int64, _PLACES) for name in ("opening", "head", "defenders")),
        ("overhead", np.float64, _PLACES),
        ("placed", np.int64, _PLACES),  # From `chance_with`: each base's share of the new armies.
        *((name, np.int64, _PLACES) for name in ("waiting", "is_waiting", "exits")),  # Working space.
    ]
)


def new_campaigns() -> np.ndarray:
    """One record, in an array. Python must make it, since compiled code frees an array of which it keeps only a row."""
    return np.zeros(1, CAMPAIGN)


@compiled_unchecked
def cost_of(board: Record, defenders: int) -> float:
    """The mean number of armies that taking one territory uses up."""
    return board.loss_per_defender * defenders + _A_STEP


@compiled_unchecked
def is_wanted(game: Record, board: Record, attacker: int, goal: int, territory: int) -> bool:
    owner = game.owner[territory]
    return (owner != attacker) & ((owner == goal) | (board.continent[territory] == goal - FIRST_CONTINENT))


@compiled_unchecked
def survey(game: Record, board: Record, attacker: int, most_new: int, campaign: Record) -> None:
    """Find the attacker's best way to each territory that it could reach with so many new armies, and luck.

    The method is Bellman-Ford's, with a queue. One survey serves for every `plan`.
    """
    ally, first, count, largest = s.ally_of(game, board, attacker), 0, 0, 0
    campaign.attacker = attacker
    for territory in range(board.places):
        is_own = game.owner[territory] == attacker
        campaign.spare[territory] = game.armies[territory] - 1 if is_own else _UNREACHED
        campaign.origin[territory], campaign.via[territory] = territory, NOWHERE
        campaign.waiting[count], campaign.is_waiting[territory] = territory, is_own
        count, largest = count + is_own, max(largest, is_own * game.armies[territory])
    least = -most_new - _LUCK * np.sqrt(largest + most_new)
    while count:  # The queue is a ring.
        here = campaign.waiting[first]
        first, count, campaign.is_waiting[here] = (first + 1) % _PLACES, count - 1, 0
        for border in range(board.border_counts[here]):
            there = board.borders[here, border]
            spare = campaign.spare[here] - cost_of(board, game.armies[there])
            if (
                spare > max(campaign.spare[there], least)
                and game.owner[there] != attacker
                and game.owner[there] != ally
            ):
                campaign.spare[there], campaign.origin[there], campaign.via[there] = spare, campaign.origin[here], here
                if not campaign.is_waiting[there]:
                    campaign.waiting[(first + count) % _PLACES], campaign.is_waiting[there] = there, 1
                    count += 1


@compiled_unchecked
def plan(game: Record, board: Record, goal: int, most_new: int, campaign: Record) -> bool:
    """Route the columns to a goal, a conquest at a time. False if nothing is wanted, or the armies are too few."""
    wanted, cost_to_come = 0, 0.0
    campaign.columns, campaign.cost = 0, 0.0
    if _is_hopeless(game, board, campaign.attacker, goal, most_new):
        return False
    for territory in range(board.places):
        if is_wanted(game, board, campaign.attacker, goal, territory):
            if campaign.spare[territory] < _UNREACHED / 2:
                return False
            campaign.waiting[wanted] = territory
            wanted, cost_to_come = wanted + 1, cost_to_come + cost_of(board, game.armies[territory])
    for territory in range(board.places):
        campaign.taken_by[territory] = campaign.opening[territory] = campaign.head[territory] = NOWHERE
        campaign.defenders[territory] = campaign.overhead[territory] = campaign.exits[territory] = 0
    for index in range(wanted):
        _count_exits(board, campaign, campaign.waiting[index], 1)
    while True:
        source, target = _best_attack(game, board, campaign, wanted, 1.5 * cost_to_come + 3)
        if target == NOWHERE:
            return True
        _march(game, board, campaign, source, target)
        _count_exits(board, campaign, target, -1)
        for index in range(wanted - 1, -1, -1):
            if campaign.taken_by[campaign.waiting[index]] != NOWHERE:
                wanted -= 1
                campaign.waiting[index] = campaign.waiting[wanted]
        cost_to_come -= cost_of(board, game.armies[target])


@compiled_unchecked
def _is_hopeless(game: Record, board: Record, attacker: int, goal: int, new_armies: int) -> bool:
    """Whether nothing is wanted, or the armies are plainly too few.

    Those outside the largest count half, since many stand in the wrong place.
    """
    force, largest, cost = 0, 0, 0.0
    for territory in range(board.places):
        spare = (game.owner[territory] == attacker) * (game.armies[territory] - 1)
        force, largest = force + spare, max(largest, spare)
        cost += is_wanted(game, board, attacker, goal, territory) * cost_of(board, game.armies[territory])
    return not cost or new_armies + (force + largest) / 2 < _HOPELESS * (cost - 1)


@compiled_unchecked
def _count_exits(board: Record, campaign: Record, territory: int, change: int) -> None:
    """Keep `exits` at each territory's number of wanted neighbours that are not yet on a route."""
    for border in range(board.border_counts[territory]):
        campaign.exits[board.borders[territory, border]] += change


@compiled_unchecked
def _best_attack(game: Record, board: Record, campaign: Record, wanted: int, plenty: float) -> tuple[int, int]:
    """The next conquest: by the column that has most to spare there, up to `plenty`, without detours or forks."""
    best, source, target = _UNREACHED / 2, NOWHERE, NOWHERE
    for index in range(wanted):
        there = campaign.waiting[index]
        for border in range(board.border_counts[there]):
            here = wide(board.borders[there, border])
            base, detour = campaign.taken_by[here], 0.0
            if base == NOWHERE:
                base = campaign.origin[here]
                detour = game.armies[base] - 1 - campaign.spare[here]
                if campaign.via[here] == there or detour > -_UNREACHED / 2:
                    continue
            spare = game.armies[base] - 1 - board.loss_per_defender * campaign.defenders[base]
            spare -= campaign.overhead[base]
            merit = min(max(spare, 0) - detour, plenty) - detour / 2 - _AN_EXIT * campaign.exits[there]
            merit -= _A_FORK * (campaign.head[base] != here)
            if merit > best:
                best, source, target = merit, here, there
    return source, target


@compiled_unchecked
def _march(game: Record, board: Record, campaign: Record, source: int, target: int) -> None:
    """Add a conquest to a column's route, with those on the way to its source."""
    start, first = source, target
    while campaign.taken_by[start] == NOWHERE and campaign.via[start] != NOWHERE:
        start, first = campaign.via[start], start
    base = start if campaign.taken_by[start] == NOWHERE else campaign.taken_by[start]
    if campaign.opening[base] == NOWHERE:
        campaign.bases[campaign.columns], campaign.opening[base] = base, first
        campaign.columns += 1
    elif campaign.head[base] != start:
        campaign.overhead[base] += _A_FORK
    campaign.head[base], here = target, target
    while here != start:
        if campaign.taken_by[here] == NOWHERE:
            campaign.taken_by[here] = base
            campaign.defenders[base] += game.armies[here]
            campaign.overhead[base] += _A_STEP
            campaign.cost += cost_of(board, game.armies[here])
        here, source = source, campaign.via[source]


@compiled_unchecked
def chance_with(game: Record, board: Record, new_armies: int, campaign: Record) -> float:
    """The chance of a planned campaign, once the new armies have been `placed` with its weakest columns."""
    for column in range(campaign.columns):
        campaign.placed[campaign.bases[column]] = 0
    portion = new_armies if campaign.columns == 1 else 1 + new_armies // _PORTIONS
    while new_armies:
        portion = min(portion, new_armies)
        campaign.placed[weakest_base(game, board, campaign)] += portion
        new_armies -= portion
    chance = 1.0
    for column in range(campaign.columns):
        chance *= _chance_from(game, board, campaign, campaign.bases[column])
    return chance


@compiled
def chance_of(game: Record, board: Record, goal: int, new_armies: int, campaign: Record) -> float:
    """Plan a surveyed attacker's campaign, and give its chance."""
    return chance_with(game, board, new_armies, campaign) if plan(game, board, goal, new_armies, campaign) else 0.0


@compiled
def best_split(game: Record, board: Record, goal: int, campaign: Record) -> tuple[float, int]:
    """While the mover occupies: its best chance, and how many more armies must move in for that. It plans for those."""
    mover, best, best_more = wide(game.mover), 0.0, wide(0)
    if _is_hopeless(game, board, mover, goal, 0):
        return best, best_more
    for parts in range(_SPLITS + 1):
        more = max((s.movable(game) + game.moved) * parts // _SPLITS - game.moved, 0)
        chance = _chance_after(game, board, goal, more, campaign)
        if chance >= best:
            best, best_more = chance, more
    return _chance_after(game, board, goal, best_more, campaign), best_more


@compiled
def _chance_after(game: Record, board: Record, goal: int, more: int, campaign: Record) -> float:
    move_in(game, more)
    survey(game, board, wide(game.mover), 0, campaign)
    chance = chance_of(game, board, goal, 0, campaign)
    move_in(game, -more)
    return chance


@compiled
def move_in(game: Record, armies: int) -> None:
    """Shift armies into the territory that is being occupied, for a trial."""
    game.armies[game.source] -= armies
    game.armies[game.target] += armies


@compiled_unchecked
def weakest_base(game: Record, board: Record, campaign: Record) -> int:
    weakest, least = campaign.bases[0], 2.0
    for column in range(campaign.columns):
        chance = _chance_from(game, board, campaign, campaign.bases[column])
        if chance < least:
            weakest, least = campaign.bases[column], chance
    return int(weakest)


@compiled_unchecked
def _chance_from(game: Record, board: Record, campaign: Record, base: int) -> float:
    attackers = game.armies[base] - 1 + campaign.placed[base] - int(campaign.overhead[base] - _A_STEP + 0.5)
    return quick_odds(board, max(attackers, 0), campaign.defenders[base])
