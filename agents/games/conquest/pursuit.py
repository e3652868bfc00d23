"""The moves that carry out a campaign. It is planned anew at each step, so it follows the dice and needs no memory."""

from general_env.compiling import compiled, wide
from general_env.game import WAIT
from general_env.games.conquest import campaigns, prospects
from general_env.games.conquest import state as s
from general_env.games.maps.chance import Record

_SURE = 0.95  # With this chance, a set is kept for later.


@compiled
def assess(game: Record, board: Record, goal: int, at_hand: int, campaign: Record) -> tuple[float, int]:
    """The mover's chance of reaching a goal in this turn, and the next action towards it, or `WAIT` if there is none.

    With more armies `at_hand` than its reserve, it trades sets. The campaign must have been surveyed for the
    mover, and is left with the plan.
    """
    if game.phase == s.OCCUPY:
        chance, more = campaigns.best_split(game, board, goal, campaign)
        return chance, s.adding(game, more) if chance else WAIT
    if not s.TRADE <= game.phase <= s.TARGET or not campaigns.plan(game, board, goal, at_hand, campaign):
        return 0.0, WAIT
    chance = campaigns.chance_with(game, board, wide(game.reserve[game.mover]), campaign)
    must_trade = game.phase == s.TRADE and game.hand_sizes[game.mover] >= board.must_trade_at
    if must_trade or (at_hand > game.reserve[game.mover] and chance < _SURE):
        return campaigns.chance_with(game, board, at_hand, campaign), prospects.set_in_hand(game, game.mover)
    return chance, _next_action(game, board, campaign) if chance else WAIT


@compiled
def _next_action(game: Record, board: Record, campaign: Record) -> int:
    if game.phase == s.ATTACK:  # The riskiest column goes first, so that a failure leaves less for others to finish.
        return s.pick(board, s.ATTACK_FROM, campaigns.weakest_base(game, board, campaign))
    if game.phase == s.TARGET:
        target = campaign.opening[game.source]
        return WAIT if target == campaigns.NOWHERE else s.pick(board, s.PRESS_ON, target)
    if game.phase == s.PLACE_COUNT:
        return s.adding(game, 0 if campaign.opening[game.target] == campaigns.NOWHERE else campaign.placed[game.target])
    bases = campaign.bases[: campaign.columns]
    neediest = bases[0]
    for base in bases:
        if campaign.placed[base] > campaign.placed[neediest]:
            neediest = base
    return s.pick(board, s.PLACE_ON, neediest)
