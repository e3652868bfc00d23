"""What the `threats` observation adds to Conquest's features: who can fell whom, for which cards, and by which way."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest import campaigns, prospects
from general_env.games.conquest import state as s
from general_env.games.conquest.features import squashed
from general_env.games.conquest.odds import quick_odds
from general_env.games.conquest.rules import MAX_PLAYERS
from general_env.games.maps.chance import Record

_THE_TABLE, _A_SEAT, A_TERRITORY = 12, 9, 14
WHOLE = _THE_TABLE + MAX_PLAYERS * _A_SEAT
# The first of a territory's columns. A route has three: it lies on the way, it is attacked first, it is a base.
_HUNT, _CONTINENT, _NEW_ARMIES, _CONTINENTS_CHANCE, _REACH, _OWNER = 0, 3, 6, 7, 8, 9
_SETS_AHEAD = 5


def width(territories: int) -> int:
    return WHOLE + A_TERRITORY * territories


@compiled
def fill_threats(
    state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray, start: int, scratch: np.ndarray
) -> None:
    """Fill in the table, six seats from the viewer's on, and each territory. `scratch` holds a campaign."""
    board, campaign = boards[0], scratch[0]
    kills = np.empty((board.players, board.players))  # [a, b] is a's chance of felling b in this or its next turn.
    for index, game in enumerate(state):
        vector, me, held = out[index, start:], viewers[index], s.held_by_continent(game, board)
        places = vector[WHOLE:].reshape(board.places, A_TERRITORY)
        attacking = game.mover == me and s.TRADE <= game.phase <= s.OCCUPY
        new_armies = prospects.armies_at_hand(game, board) if attacking else s.income(board, held[me])
        kills[:] = 0
        _rivals_plans(game, board, me, held, campaign, kills, places)
        moving_in = _own_plans(game, board, me, new_armies, campaign, kills, places)
        a_set, strengths = s.set_value(game, board), prospects.strengths(game, board)
        usual = strengths.sum() / s.standing(game, board)
        table = (
            np.log1p(a_set) / 3,
            squashed(s.value_of_set(board, game.sets_traded + _SETS_AHEAD) - a_set, a_set + 1),
            squashed(a_set, usual),
            np.log1p(usual) / 3,
            np.log1p(new_armies) / 3,
            1.0 * board.chains,
            squashed(board.fortifications, 3),
            squashed(game.fortifications_left, 3),
            1.0 * board.alliances,
            2 * kills[me].max(),
            2 * kills[:, me].max(),
            moving_in,
        )
        for offset, value in enumerate(table):
            vector[offset] = value
        _describe_seats(game, board, me, held, strengths, kills, vector[_THE_TABLE:WHOLE], places)


@compiled
def _rivals_plans(
    game: Record, board: Record, me: int, held: np.ndarray, campaign: Record, kills: np.ndarray, places: np.ndarray
) -> None:
    """Fill in each rival's kills, and the best chance that any has of taking each of the viewer's territories."""
    for seat in range(board.players):
        if seat == me or game.result[seat] < 0:
            continue
        income = s.income(board, held[seat])
        campaigns.survey(game, board, seat, prospects.most_next_turn(game, board, seat, income), campaign)
        for prey in range(board.players):
            if prey != seat and game.result[prey] >= 0 and (prey == me or game.hand_sizes[prey] >= 2):
                kills[seat, prey] = prospects.chance_next_turn(game, board, prey, income, campaign)
        expected = income + int(s.set_value(game, board) * prospects.chance_of_a_set(game.hand_sizes[seat]))
        for territory in range(board.places):
            if game.owner[territory] == me:
                taken = _chance_of_reaching(game, board, campaign, territory, expected)
                places[territory, _REACH] = max(places[territory, _REACH], taken)


@compiled
def _own_plans(
    game: Record, board: Record, me: int, new_armies: int, campaign: Record, kills: np.ndarray, places: np.ndarray
) -> float:
    """Fill in the viewer's kills, its best hunt and its best continent. Returns the share that the hunt moves in."""
    occupying, hunt, continent_worth, moving_in = game.mover == me and game.phase == s.OCCUPY, 0.0, 0.0, 0.0
    spare = s.movable(game) if occupying else 0
    campaigns.survey(game, board, me, new_armies, campaign)
    for prey in range(board.players):
        more = 0
        if occupying:
            kills[me, prey], more = campaigns.best_split(game, board, prey, campaign)
        else:
            kills[me, prey] = campaigns.chance_of(game, board, prey, new_armies, campaign)
        worth = kills[me, prey] * (game.hand_sizes[prey] + 1)
        if worth > hunt:
            hunt, moving_in = worth, kills[me, prey] * (2 * more / max(spare, 1) - 1) * occupying
            _mark_route(board, campaign, kills[me, prey], places, _HUNT)
            for territory in range(board.places):
                is_base = campaign.opening[territory] != campaigns.NOWHERE
                places[territory, _NEW_ARMIES] = (
                    is_base * kills[me, prey] * campaign.placed[territory] / (new_armies + 1)
                )
    if occupying:
        campaigns.move_in(game, spare)
        campaigns.survey(game, board, me, new_armies, campaign)
    for continent in range(board.continents):
        chance = campaigns.chance_of(game, board, campaigns.FIRST_CONTINENT + continent, new_armies, campaign)
        if chance:
            for territory in range(board.places):
                if board.continent[territory] == continent:
                    places[territory, _CONTINENTS_CHANCE] = chance
            worth = chance * board.bonus[continent] / campaign.cost
            if worth > continent_worth:
                continent_worth = worth
                _mark_route(board, campaign, chance, places, _CONTINENT)
    for territory in range(board.places):
        if game.owner[territory] != me:
            places[territory, _REACH] = -_chance_of_reaching(game, board, campaign, territory, new_armies)
    if occupying:
        campaigns.move_in(game, -spare)
    return moving_in


@compiled
def _chance_of_reaching(game: Record, board: Record, campaign: Record, territory: int, new_armies: int) -> float:
    arriving = campaign.spare[territory] + campaigns.cost_of(board, game.armies[territory]) + new_armies
    return quick_odds(board, int(arriving + 0.5), game.armies[territory]) if arriving > 0 else 0.0


@compiled
def _mark_route(board: Record, campaign: Record, chance: float, places: np.ndarray, column: int) -> None:
    for territory in range(board.places):
        base = campaign.taken_by[territory]
        places[territory, column] = chance * (base != campaigns.NOWHERE)
        places[territory, column + 1] = chance * (base != campaigns.NOWHERE and campaign.opening[base] == territory)
        places[territory, column + 2] = chance * (campaign.opening[territory] != campaigns.NOWHERE)


@compiled
def _describe_seats(
    game: Record,
    board: Record,
    me: int,
    held: np.ndarray,
    strengths: np.ndarray,
    kills: np.ndarray,
    seats: np.ndarray,
    places: np.ndarray,
) -> None:
    """Fill in each seat's numbers. Each territory repeats the first few of its owner's."""
    largest, squares = np.zeros(board.players), (strengths**2).sum()
    for territory in range(board.places):
        largest[game.owner[territory]] = max(largest[game.owner[territory]], game.armies[territory])
    for later in range(board.players):
        seat = (me + later) % board.players
        if game.result[seat] < 0:
            continue
        spoils, by_others, its_best = prospects.spoils(game, board, seat), 0.0, 0.0
        for other in range(board.players):
            by_others = max(by_others, kills[other, seat] * (other != me))
            its_best = max(its_best, kills[seat, other] * min(game.hand_sizes[other], 8) / 4)
        facts = (
            kills[me, seat],
            by_others,
            squashed(spoils, strengths[seat] - spoils + 1),
            2 / (1 + held[seat].sum()),
            kills[seat, me],
            its_best,
            prospects.chance_of_a_set(wide(game.hand_sizes[seat])),
            2 * strengths[seat] ** 2 / squares,
            squashed(largest[seat], strengths[me] / 2 + 1),
        )
        for offset, value in enumerate(facts):
            seats[_A_SEAT * later + offset] = value
    for territory in range(board.places):
        first = _A_SEAT * ((game.owner[territory] - me) % board.players)
        for offset in range(A_TERRITORY - _OWNER):
            places[territory, _OWNER + offset] = seats[first + offset]
