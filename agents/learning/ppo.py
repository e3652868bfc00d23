"""Proximal Policy Optimization (Schulman et al., 2017, arXiv:1707.06347), with action masks and self-play."""

import math

import numpy as np
import torch
from torch import Tensor

from agents.config.sections import PPOConfig
from agents.learning.algorithm import Algorithm
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.nets.network import Choice, Network
from agents.runs.upgrades.pickles import old_names_of

__getattr__ = old_names_of(__name__)  # For the zips of earlier releases.


class PPO(Algorithm):
    """PPO with the clipped surrogate objective, and one network for the policy and the values.

    In self-play the policy follows the mover's advantage, while the value of every seat is learned.
    """

    learns_policy = True
    settings: PPOConfig
    network: Network

    def act(self, positions: Positions) -> Choice:
        """Sample from the policy, and keep each action's log-probability and the values for the update."""
        return self.network.sample(positions.observations, positions.masks, self.rng)

    def update(self, rollout: Rollout) -> None:
        """For each epoch, shuffle the rollout, and take a gradient step on each minibatch."""
        settings = self.settings
        assert rollout.seat_values is not None
        forecast_share = self.between(settings.forecast_start, settings.forecast_end)
        advantages = rollout.seat_advantages(settings.gamma, settings.gae_lambda, forecast_share)
        movers_advantages = advantages[:, 0]
        if settings.value_lambda is not None:
            advantages = rollout.seat_advantages(settings.gamma, settings.value_lambda, forecast_share)
        returns = rollout.seat_values + advantages
        minibatch_figures = []
        for _ in range(settings.epochs):
            order = torch.as_tensor(self.rng.permutation(self.kept_rows(movers_advantages)), device=self.device)
            for rows in order.split(settings.batch_size):
                loss, figures = self.loss(rollout, rows, movers_advantages[rows], returns[rows])
                self.descend(loss)
                minibatch_figures.append(figures)

        for name in minibatch_figures[0]:
            self.record(f"train/{name}", sum(each[name] for each in minibatch_figures) / len(minibatch_figures))
        unexplained = advantages[:, 0].var(correction=0) / (returns[:, 0].var(correction=0) + 1e-12)
        self.record("train/explained_variance", 1 - unexplained)

    def kept_rows(self, advantages: Tensor) -> np.ndarray:
        """The rows to learn from: all, or a share that is drawn without replacement by the squared advantage.

        A move with an advantage near 0 teaches little, and costs as much as any.
        """
        rows, kept = len(advantages), math.ceil(self.settings.kept_share * len(advantages))
        if kept == rows:
            return np.arange(rows)
        keys = advantages.square().numpy(force=True) / self.rng.exponential(size=rows)
        return np.argpartition(-keys, kept)[:kept]

    def loss(
        self, rollout: Rollout, rows: Tensor, advantages: Tensor, returns: Tensor
    ) -> tuple[Tensor, dict[str, float]]:
        """The loss on some rows of the rollout (the paper's equation 9, negated), and figures for the curves.

        `advantages` are the mover's, of the shape (rows,), and `returns` are (rows, valued seats).
        """
        settings, clip = self.settings, self.settings.clip_range
        assert rollout.log_probs is not None
        observations, masks = rollout.observations.index_select(0, rows), rollout.masks.index_select(0, rows)
        policy, values = self.network.evaluate(observations, masks, rollout.actions[rows])
        if rollout.seats_out is not None:
            values = values * ~rollout.seats_out[rows]
        if settings.normalize_advantage:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        log_ratios = policy.log_probs - rollout.log_probs[rows]
        ratios = log_ratios.exp()
        policy_loss = -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()
        value_loss = torch.nn.functional.mse_loss(values, returns)  # The mean over the rows and the valued seats.
        # The log barrier is our addition. Entropy stops pulling on a move as its probability nears 0, so a rare good
        # move can be lost for good. The mean log-probability of the legal moves keeps pulling.
        entropy = policy.entropies.mean()
        bonus = entropy + settings.log_barrier * policy.mean_log_probs.mean()
        entropy_weight = self.between(settings.entropy_start, settings.entropy_end)
        loss = policy_loss + settings.value_weight * value_loss - entropy_weight * bonus

        changes = ratios.numpy(force=True) - 1
        figures = {  # The names are Stable-Baselines3's.
            "loss": loss.item(),
            "policy_gradient_loss": policy_loss.item(),
            "value_loss": value_loss.item(),
            "entropy_loss": -entropy.item(),
            "ent_coef": entropy_weight,
            "approx_kl": float((changes - log_ratios.numpy(force=True)).sum()) / len(changes),
            "clip_fraction": np.count_nonzero(np.abs(changes) > clip) / len(changes),
        }
        return loss, figures
