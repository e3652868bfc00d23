"""A learning rule: advantage actor-critic. A stock Stable-Baselines3 class takes the last line alone."""

from functools import partial

from sb3_contrib import MaskablePPO

from agents.plugins import LearningRule, register


class A2C(LearningRule):
    class Settings(LearningRule.Settings):
        rollout_steps: int = 2
        gae_lambda: float = 0.1
        entropy: float = 0.08

    def update(self, rollout):
        advantages = rollout.advantages(gae_lambda=self.settings.gae_lambda)
        logits, values = self.network(rollout.observations, rollout.masks)
        log_probs = logits.log_softmax(1)
        taken = log_probs.gather(1, rollout.actions[:, None])[:, 0]
        entropy = -(log_probs.exp() * log_probs).sum(1).mean()
        value_loss = ((values - (rollout.values + advantages)) ** 2).mean()
        bonus = self.settings.entropy * (1 - self.progress) * entropy
        self.descend(value_loss - (advantages * taken).mean() - bonus)
        self.record("train/entropy", entropy)


register("algo", "a2c", A2C)
register("algo", "stock-ppo", partial(MaskablePPO, n_steps=8, batch_size=1000, n_epochs=2, gamma=1, ent_coef=0.02))
