"""`hunter`: a baseline that plans whole turns.

It fells a player, or takes a continent, when the chance and the gain outweigh the cost. Otherwise it is patient: it
makes one cheap conquest for a card, keeps its armies together, and saves its sets. Once it is far ahead, or only two
stand, it attacks as the heuristic does. All gains and costs are counted in armies.
"""

import numpy as np

from agents.games.conquest import heuristic, pursuit
from general_env.agent import Agent, CompiledMoves, or_first_legal
from general_env.compiling import compiled, wide
from general_env.game import WAIT, View
from general_env.games.conquest import campaigns, prospects
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest
from general_env.games.conquest.odds import quick_odds
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

_ODDS_FOR_A_KILL, _ODDS_FOR_A_CONTINENT, _ODDS_FOR_A_CARD = 0.55, 0.7, 0.6
_A_RIVAL = 0.5  # What one rival fewer is worth, as a share of all strength over the square of the rivals.
_COST_OF_A_KILL = 0.75  # The share of its cost that counts. The rest stands in the new territories.
_A_BONUS = 1.3  # What a continent is worth, in bonuses. It is often lost again, and soon dwarfed by the sets.
_A_BONUS_WITH_FLAT_SETS = 3.0
_A_TERRITORY, _A_CARD = 0.5, 2.0  # A card also brings a third of a set.
_HOME = 2.0  # The pull towards a continent in which most armies are its own.
_DANGER = 0.25  # The chance of being felled at which it trades a set.
_FAR_AHEAD = 0.5  # As a share of all strength.
_A_RAID = 3  # The armies that a neighbour is expected to add.


@compiled
def choose(game: Record, board: Record, temper: Record, campaign: Record) -> int:
    """The hunter's move. Alliances, fortifying and whatever no plan decides are left to a heuristic of that temper."""
    usual = heuristic.choose(game, board, temper)
    if game.phase > s.OCCUPY or usual >= s.pick(board, s.PARLEY, 0):
        return usual
    held, strengths = s.held_by_continent(game, board), prospects.strengths(game, board)
    action = _hunt(game, board, campaign, strengths)
    if action != WAIT:
        return action
    if s.standing(game, board) == 2 or strengths[game.mover] > _FAR_AHEAD * strengths.sum():
        return usual
    if game.phase == s.TRADE and usual < s.FIRST_PICK and _trades_now(game, board, campaign, held):
        return usual
    action = _expand(game, board, campaign)
    if action != WAIT:
        return action
    appeal = _appeal(game, board, held, strengths)
    if game.phase <= s.PLACE:
        return s.pick(board, s.PLACE_ON, _best_post(game, board, held, appeal))
    return _cheap_attack(game, board, appeal) if game.phase in (s.ATTACK, s.TARGET) else usual


@compiled
def _hunt(game: Record, board: Record, campaign: Record, strengths: np.ndarray) -> int:
    """The next action towards the kill that gains most, or `WAIT` if none gains. A failure feeds another player."""
    best, most, a_rival = WAIT, 0.0, _A_RIVAL * strengths.sum() / (s.standing(game, board) - 1) ** 2
    at_hand = prospects.armies_at_hand(game, board)
    campaigns.survey(game, board, wide(game.mover), at_hand, campaign)
    for seat in range(board.players):
        chance, action = pursuit.assess(game, board, seat, at_hand, campaign)
        if action != WAIT and chance >= _ODDS_FOR_A_KILL:
            spoils = prospects.spoils(game, board, seat)
            gain = chance * (spoils + a_rival) - (1 - chance) * spoils - _COST_OF_A_KILL * campaign.cost
            if gain > most:
                best, most = action, gain
    return best


@compiled
def _expand(game: Record, board: Record, campaign: Record) -> int:
    """The next action towards the continent that gains most, or `WAIT` if none gains. None is worth a set."""
    best, most, reserve = WAIT, 0.0, wide(game.reserve[game.mover])
    bonuses = _A_BONUS if board.set_step else _A_BONUS_WITH_FLAT_SETS
    campaigns.survey(game, board, wide(game.mover), reserve, campaign)
    for continent in range(board.continents):
        chance, action = pursuit.assess(game, board, campaigns.FIRST_CONTINENT + continent, reserve, campaign)
        if action != WAIT and chance >= _ODDS_FOR_A_CONTINENT:
            gain = chance * bonuses * board.bonus[continent] - campaign.cost
            if gain > most:
                best, most = action, gain
    return best


@compiled
def _trades_now(game: Record, board: Record, campaign: Record, held: np.ndarray) -> bool:
    """Whether the rules demand it, sets grow no more, or another player could fell the mover for its cards."""
    me, is_flat = wide(game.mover), not board.set_step and game.sets_traded >= board.listed_sets - 1
    if game.hand_sizes[me] >= board.must_trade_at or is_flat:
        return True
    for seat in range(board.players):
        if seat != me and game.result[seat] >= 0:
            income = s.income(board, held[seat])
            campaigns.survey(game, board, seat, prospects.most_next_turn(game, board, seat, income), campaign)
            if prospects.chance_next_turn(game, board, me, income, campaign) > _DANGER:
                return True
    return False


@compiled
def _appeal(game: Record, board: Record, held: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """What taking each territory is worth, beside the card."""
    own, everyones, appeal = np.zeros(board.continents + 1), np.zeros(board.continents + 1), np.empty(board.places)
    for territory in range(board.places):
        own[board.continent[territory]] += (game.owner[territory] == game.mover) * (game.armies[territory] + 1)
        everyones[board.continent[territory]] += game.armies[territory] + 1
    for territory in range(board.places):
        continent, owner = board.continent[territory], wide(game.owner[territory])
        bonus, size = board.bonus[continent], board.continent_size[continent]
        appeal[territory] = _HOME * bonus / size * (own[continent] / everyones[continent]) ** 2
        appeal[territory] += bonus * (held[owner, continent] == size)  # It breaks that continent.
        appeal[territory] -= prospects.spoils(game, board, owner) / strengths[owner]  # It leaves prey for another.
    return appeal


@compiled
def _best_post(game: Record, board: Record, held: np.ndarray, appeal: np.ndarray) -> int:
    """Where new armies go: to a large army at the front, to a good attack, or to a weak gate of its continent."""
    me, armies, best, most = wide(game.mover), game.reserve[game.mover], 0, -np.inf
    ally = s.ally_of(game, board, me)
    for territory in range(board.places):
        if game.owner[territory] != me:
            continue
        there, continent, attack, raid = game.armies[territory], board.continent[territory], -1e9, 0
        for other in neighbours(board, territory):
            if game.owner[other] != me and game.owner[other] != ally:
                odds = quick_odds(board, there + armies - 1, game.armies[other])
                attack = max(attack, odds * (_A_CARD + 1 + appeal[other]) - game.armies[other] / 3)
                raid = max(raid, game.armies[other] + _A_RAID)
        merit = attack + np.log(there)
        if held[me, continent] == board.continent_size[continent]:
            merit += board.bonus[continent] * (quick_odds(board, raid, there) - quick_odds(board, raid, there + armies))
        if merit > most:
            best, most = territory, merit
    return best


@compiled
def _cheap_attack(game: Record, board: Record, appeal: np.ndarray) -> int:
    """The attack that gains most, if any gains. Only a turn's first conquest brings a card."""
    me, chosen = wide(game.mover), game.phase == s.TARGET
    ally, prize = s.ally_of(game, board, me), _A_TERRITORY if game.conquered else _A_CARD + s.set_value(game, board) / 3
    action, most = s.DONE, -np.inf if chosen else 0.0
    for source in range(game.source, game.source + 1) if chosen else range(board.places):
        if not s.can_spare(game, source):
            continue
        for target in neighbours(board, source):
            if game.owner[target] != me and game.owner[target] != ally:
                odds = quick_odds(board, game.armies[source] - 1, game.armies[target])
                gain = odds * (prize + appeal[target]) - campaigns.cost_of(board, wide(game.armies[target]))
                if (chosen or odds >= _ODDS_FOR_A_CARD) and gain > most:
                    most = gain
                    action = s.pick(board, s.PRESS_ON, target) if chosen else s.pick(board, s.ATTACK_FROM, source)
    return action


@compiled
def _choose_all(
    state: np.ndarray, boards: np.ndarray, mask: np.ndarray, settings: tuple[np.ndarray, np.ndarray], source: int
) -> np.ndarray:
    actions, (tempers, scratch) = np.zeros(len(state), np.int64), settings
    for index, game in enumerate(state):
        if game.phase != s.OVER:
            actions[index] = choose(game, boards[0], tempers[0], scratch[0])
    return or_first_legal(actions, mask)


class Hunter(Agent):
    game: Conquest

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        known = self.game.layout.known(observation)
        return _choose_all(known, self.game.board, mask, self.compiled_moves().settings, 0)

    def compiled_moves(self) -> CompiledMoves:
        return CompiledMoves(_choose_all, (heuristic.HeuristicV1.settings, campaigns.new_campaigns()))
