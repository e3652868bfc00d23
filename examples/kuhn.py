"""Kuhn poker: a game with stakes and secrets, in which good play must bluff. Run this file, or name it with --code."""

import numpy as np

from agents.plugins import Field, PlainGame, check_game, register

PASS, BET = range(2)
CARDS = ("jack", "queen", "king")


class Kuhn(PlainGame):
    """Each puts a chip in the pot, and gets one of a jack, a queen and a king. In turn, pass or bet a second chip.
    To pass after a bet is to fold. If nobody folds, the higher card takes the pot."""

    actions = ("pass", "bet")
    stakes = True

    @property
    def fields(self):
        return {
            "card": Field(0, 2, per_seat=True, seen_by="owner"),
            "pot": Field(1, 2, per_seat=True),  # The chips that each has put in.
            "turns": Field(0, 3),
            "chips": Field(-2, 2, per_seat=True),  # Won or lost.
        }

    def start(self, state, rng):
        state.card = rng.permutation(len(CARDS))[:2].tolist()

    def step(self, state, action, rng):
        mover, other = state.seat, 1 - state.seat
        state.pot[mover] += action == BET
        state.turns, state.seat = state.turns + 1, other
        folds = state.pot[mover] < state.pot[other]
        if folds or (state.turns > 1 and state.pot[mover] == state.pot[other]):
            winner = other if folds or state.card[other] > state.card[mover] else mover
            state.chips[winner], state.chips[1 - winner] = state.pot[1 - winner], -state.pot[1 - winner]
            state.over = True

    def scores(self, state):
        return state.chips

    def guess(self, state, rng):
        state.card[1 - state.seat] = rng.choice([card for card in range(3) if card != state.card[state.seat]])

    def heuristic(self, observation, mask):
        """Never bluff: bet a king, and call with a queen too."""
        faces_a_bet = observation["pot"][1] > observation["pot"][0]
        return BET if observation["card"][0] >= 2 - faces_a_bet else PASS

    def features(self, observations):
        one_hot = [observations[key] == np.arange(3) for key in ("card", "turns")]
        return np.hstack([*one_hot, observations["pot"] - 1])

    def text(self, observation):
        own, other = observation["pot"]
        return f"You hold the {CARDS[observation['card'][0]]}. You have put in {own}, and the other {other}."


register("game", "Kuhn-v0", Kuhn)

if __name__ == "__main__":
    check_game("Kuhn-v0")
    print("Kuhn poker keeps the contract.")
