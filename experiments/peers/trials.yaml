# The tuned peers' trials. `python -m experiments.race --tune all` writes each score: the percentage of General's
# optimum after a million steps on seed 100. `--tune new` runs only those without a score.
MaskablePPO:
- {optimizer: adam, learning_rate: 0.004, gae_lambda: 0.5, entropy: 0.045, rollout_steps: 4, our_heads: false, normalize_advantage: false, score: 84.95}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.5, entropy: 0.045, rollout_steps: 4, our_heads: false, normalize_advantage: false, score: 83.93}
- {optimizer: adam, learning_rate: 0.008, gae_lambda: 0.2, entropy: 0.045, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, score: 88.06}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.2, entropy: 0.045, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, score: 91.23}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.2, entropy: 0.09, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 92.58}
- {optimizer: muon, learning_rate: 0.025, gae_lambda: 0.2, entropy: 0.09, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 91.76}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.5, entropy: 0.09, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 88.69}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.2, entropy: 0.3, rollout_steps: 4, our_heads: true, normalize_advantage: true, vf_coef: 1, max_grad_norm: 1}
- {optimizer: adam, learning_rate: 0.004, gae_lambda: 0.2, entropy: 0.09, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1}
PufferLib:
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.5, entropy: 0.05, rollout_steps: 20, our_heads: false, score: 89.01}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.2, entropy: 0.15, rollout_steps: 10, our_heads: true, prio_alpha: 0, score: 92.01}
- {optimizer: adam, learning_rate: 0.008, gae_lambda: 0.2, entropy: 0.15, rollout_steps: 10, our_heads: true, prio_alpha: 0, adam_beta1: 0.9, score: 89.39}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.2, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0}
- {optimizer: muon, learning_rate: 0.03, gae_lambda: 0.2, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.5, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.2, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0.8}
