"""A user's game, for --code."""

from agents.plugins import Field, PlainGame, register

CLIMB, REST = range(2)


class Climb(PlainGame):
    """Climb by a die's throws as long as you dare, and rest to keep the height. A 1 drops you to your last rest.
    Each player has a secret head start, and the first at the top wins."""

    class Rules(PlainGame.Rules):
        top: int = 30

    actions = ("climb", "rest")
    player_counts = (2, 3)

    @property
    def fields(self):
        most = self.rules.top + 8
        return {
            "height": Field(0, most, per_seat=True),
            "head_start": Field(0, 3, per_seat=True, seen_by="owner"),
            "climbed": Field(0, most),
            "throws": Field(0, 6, shape=2),
        }

    def start(self, state, rng):
        state.head_start = [int(4 * rng.random()) for _ in range(self.players)]

    def legal(self, state):
        return [True, state.climbed > 0]

    def step(self, state, action, rng):
        die = int(6 * rng.random()) + 1 if action == CLIMB else 0
        state.throws = [die, state.throws[0]]
        state.climbed = 0 if die == 1 else state.climbed + die
        state.over = self.scores(state)[state.seat] + state.climbed >= self.rules.top
        if state.over or die <= 1:
            state.height[state.seat] += state.climbed
            state.climbed, state.seat = 0, (state.seat + 1) % self.players

    def scores(self, state):
        return [height + start for height, start in zip(state.height, state.head_start, strict=True)]

    def heuristic(self, observation, mask):
        return REST if observation["climbed"][0] >= 10 else CLIMB


register("game", "Climb-v0", Climb)
