"""An algorithm that plans: it learns what a position is worth, and picks its move by trying each one on a copy."""

import numpy as np
import torch

from agents.plugins import Algorithm, register
from general_env import Agent


class OneMoveAhead(Agent):
    """Plays each legal move a few times, and takes the one whose reward and next position are worth most."""

    def __init__(self, game, value, encode, throws):
        super().__init__(game)
        self.value, self.encode, self.throws = value, encode, throws

    @torch.no_grad()
    def act(self, observation, mask, rng):
        game, (rows, actions) = self.game, mask.nonzero()
        states = game.state_from(observation, rng)[rows.repeat(self.throws)]
        movers, each = game.seat(states), np.arange(len(states))
        before = game.returns(states)[each, movers]
        game.step(states, actions.repeat(self.throws), rng)
        rewards = game.reward_scale * (game.returns(states)[each, movers] - before)
        values = self.value(self.encode(game.view(states, game.seat(states))))[:, 0].cpu().numpy()
        follows = np.where(game.seat(states) == movers, 1, -1) * ~game.over(states)
        worth = np.full(mask.shape, -np.inf)
        worth[rows, actions] = (rewards + follows * values).reshape(-1, self.throws).mean(axis=1)
        return worth.argmax(axis=1)


class Afterstates(Algorithm):
    class Settings(Algorithm.Settings):
        rollout_steps: int = 1
        throws: int = 4  # How often each move is tried, since the dice fall differently each time.
        epsilon: float = 0.05

    def make_network(self):
        hidden = torch.nn.Linear(self.inputs, 64), torch.nn.SiLU(), torch.nn.Linear(64, 64), torch.nn.SiLU()
        return torch.nn.Sequential(*hidden, torch.nn.Linear(64, 1))

    def make_agent(self):
        return OneMoveAhead(self.game, self.network, self.encode, self.settings.throws)

    def act(self, positions):
        masks = positions.masks.cpu().numpy()
        best = self.make_agent().act(positions.view, masks, self.rng)
        at_random = (self.rng.random(masks.shape) * masks).argmax(axis=1)
        return np.where(self.rng.random(len(masks)) < self.settings.epsilon, at_random, best)

    def update(self, rollout):
        with torch.no_grad():
            targets = rollout.rewards + rollout.follows * self.network(rollout.next_observations)[:, 0]
        self.descend(((self.network(rollout.observations)[:, 0] - targets) ** 2).mean())


register("algo", "afterstates", Afterstates)
