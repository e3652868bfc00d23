"""The true odds of a battle."""

import functools
import itertools
import math
from collections import Counter
from statistics import NormalDist

import numpy as np

from general_env.compiling import compiled
from general_env.games.conquest.rules import ConquestRules
from general_env.games.maps.chance import Record

TABLE_SIZE = 64
_LARGEST_EXACT = 2000


@functools.cache
def throw_outcomes(attack_dice: int, defence_dice: int, attacker_wins_ties: bool = False) -> Counter[tuple[int, int]]:
    """How many of all throws end in each (attacker's losses, defender's losses)."""
    attacks, defences = (
        Counter(tuple(sorted(dice, reverse=True)) for dice in itertools.product(range(6), repeat=count))
        for count in (attack_dice, defence_dice)
    )
    outcomes = Counter[tuple[int, int]]()
    for attack, defence in itertools.product(attacks, defences):
        wins = [a + attacker_wins_ties > d for a, d in zip(attack, defence, strict=False)]
        outcomes[len(wins) - sum(wins), sum(wins)] += attacks[attack] * defences[defence]
    return outcomes


def loss_per_defender(rules: ConquestRules) -> float:
    """The armies that an attacker loses for each one that it destroys, in a long battle. It is good to two digits."""
    outcomes = throw_outcomes(rules.attack_dice, rules.defence_dice, rules.ties == "attacker")
    lost, destroyed = np.average(list(outcomes), axis=0, weights=list(outcomes.values()))
    return round(float(lost / destroyed), 2)


def odds_table(rules: ConquestRules, attackers: int, defenders: int) -> np.ndarray:
    """A table whose [a, d] is the chance that a attackers who press on take a territory from d defenders."""
    defenders_lose = np.zeros((rules.attack_dice + 1, rules.defence_dice + 1, 4))
    for dice in itertools.product(range(1, rules.attack_dice + 1), range(1, rules.defence_dice + 1)):
        for (_, losses), count in throw_outcomes(*dice, rules.ties == "attacker").items():
            defenders_lose[*dice, losses] = count / 6 ** sum(dice)
    return _pressing_on(defenders_lose, attackers, defenders)


def chance_of_taking(rules: ConquestRules, attackers: int, defenders: int) -> float:
    """The chance that pressing on takes a territory. It is exact up to 2,000 armies a side, and then nearly so."""
    if max(attackers, defenders) <= _LARGEST_EXACT:
        return float(odds_table(rules, attackers, defenders)[-1, -1])
    # A long battle is many like throws, so the defender's losses are normally distributed. The last few throws have
    # fewer dice, which is worth some armies to one side. An even battle, worked out exactly, tells how many.
    outcomes = throw_outcomes(rules.attack_dice, rules.defence_dice, rules.ties == "attacker")
    losses, counts = np.array([lost for _, lost in outcomes]), list(outcomes.values())
    mean, a_throw = np.average(losses, weights=counts), min(rules.attack_dice, rules.defence_dice)
    share, variance = mean / a_throw, np.average((losses - mean) ** 2, weights=counts) / a_throw  # For each army lost.

    def surplus(attacking: int, defending: int) -> tuple[float, float]:
        """By how much the defender's losses would pass its armies, were all armies lost: the mean and the deviation."""
        return share * (attacking + defending) - defending, math.sqrt(variance * (attacking + defending))

    even = round((1 - share) * _LARGEST_EXACT), round(share * _LARGEST_EXACT)
    (even_mean, even_deviation), (own_mean, own_deviation) = surplus(*even), surplus(attackers, defenders)
    ending = NormalDist().inv_cdf(chance_of_taking(rules, *even)) * even_deviation - even_mean
    return NormalDist().cdf((own_mean + ending) / own_deviation)


@compiled
def quick_odds(board: Record, attackers: int, defenders: int) -> float:
    """The chance of taking a territory, from the table in `board`. Armies too large for it are scaled down."""
    largest = max(attackers, defenders)
    if largest >= TABLE_SIZE:
        attackers, defenders = attackers * (TABLE_SIZE - 1) // largest, defenders * (TABLE_SIZE - 1) // largest
    return board.odds[max(attackers, 0), defenders]


@compiled
def _pressing_on(defenders_lose: np.ndarray, attackers: int, defenders: int) -> np.ndarray:
    odds = np.zeros((attackers + 1, defenders + 1))
    odds[:, 0] = 1
    for a in range(1, attackers + 1):
        for d in range(1, defenders + 1):
            attack, defence = min(a, defenders_lose.shape[0] - 1), min(d, defenders_lose.shape[1] - 1)
            pairs = min(attack, defence)
            for losses in range(pairs + 1):
                odds[a, d] += defenders_lose[attack, defence, losses] * odds[a - pairs + losses, d - losses]
    return odds
