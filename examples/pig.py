"""The game of Pig. Run this file to check it, or name it with --code."""

import numpy as np

from agents.plugins import Field, PlainGame, check_game, register

ROLL, HOLD = range(2)


class Pig(PlainGame):
    """Roll a die as often as you dare, and hold to bank its points. A 1 ends your turn with nothing.
    The first to reach the goal wins."""

    class Rules(PlainGame.Rules):
        goal: int = 100

    actions = ("roll", "hold")
    player_counts = (2, 3, 4)

    @property
    def fields(self):
        most = self.rules.goal + 5
        return {"banked": Field(0, most, per_seat=True), "at_stake": Field(0, most), "die": Field(0, 6)}

    def legal(self, state):
        return [True, state.at_stake > 0]

    def step(self, state, action, rng):
        state.die = int(6 * rng.random()) + 1 if action == ROLL else 0
        state.at_stake = 0 if state.die == 1 else state.at_stake + state.die
        state.over = state.banked[state.seat] + state.at_stake >= self.rules.goal
        if state.over or state.die <= 1:
            state.banked[state.seat] += state.at_stake
            state.at_stake, state.seat = 0, (state.seat + 1) % self.players

    def scores(self, state):
        return state.banked

    def heuristic(self, observation, mask):
        """Hold at 20."""
        return HOLD if observation["at_stake"][0] >= 20 else ROLL

    def features(self, observations):
        banked, at_stake = observations["banked"] / self.rules.goal, observations["at_stake"]
        return np.hstack([banked, banked[:, :1] + at_stake / self.rules.goal, at_stake / 20])

    def text(self, observation):
        (own, *others), (at_stake,), (die,) = (observation[key].tolist() for key in self.fields)
        last = f"The die shows {die}." if die else ""
        return f"You have {own}, against {', '.join(map(str, others))}.\nAt stake this turn: {at_stake}. {last}"


register("game", "Pig-v0", Pig)

if __name__ == "__main__":
    check_game("Pig-v0")
    print("Pig keeps the contract.")
