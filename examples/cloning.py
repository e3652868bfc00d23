"""Behaviour cloning: learn to copy recorded games.

python -m agents.record optimal --minari general/optimal-v0
python examples/cloning.py general/optimal-v0
"""

import sys

import minari
import numpy as np
import torch

from agents.evaluate import evaluate
from general_env import Agent

dataset = minari.load_dataset(sys.argv[1])
game, episodes = dataset.recover_environment().unwrapped.game, list(dataset)
# An episode's last observation follows its last move.
seen = {key: np.concatenate([episode.observations[key][:-1] for episode in episodes]) for key in game.view_space}
vectors = torch.tensor(game.features(seen))
masks = torch.tensor(np.concatenate([episode.infos["action_mask"][:-1] for episode in episodes])).bool()
actions = torch.tensor(np.concatenate([episode.actions for episode in episodes]))

torch.manual_seed(0)
layers = torch.nn.Linear(vectors.shape[1], 128), torch.nn.SiLU(), torch.nn.Linear(128, game.n_actions)
network = torch.nn.Sequential(*layers)
optimizer = torch.optim.Adam(network.parameters(), 0.01)
for rows in torch.randint(len(actions), (1500, 256)):
    logits = network(vectors[rows]).masked_fill(~masks[rows], -torch.inf)
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(logits, actions[rows]).backward()
    optimizer.step()


class Clone(Agent):
    @torch.no_grad()
    def act(self, observation, mask, rng):
        return np.where(mask, network(torch.tensor(game.features(observation))).numpy(), -np.inf).argmax(axis=1)


recorded = np.mean([episode.rewards.sum() for episode in episodes])
print(f"The recorded games score {recorded:.1f}, and the clone {evaluate(Clone(game), games=2000).mean:.1f}")
