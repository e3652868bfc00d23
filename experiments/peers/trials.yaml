# The tuned peers' trials. `python -m experiments.race --tune all` writes each score: the percentage of General's
# optimum after 2.5 million steps on seed 100. `--tune new` runs only those without a score.
MaskablePPO:
- {optimizer: adam, learning_rate: 0.008, gae_lambda: 0.05, entropy: 0.15, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 96.01}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.2, entropy: 0.09, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 93.45}
- {optimizer: muon, learning_rate: 0.012, gae_lambda: 0.05, entropy: 0.2, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 92.47}
- {optimizer: muon, learning_rate: 0.025, gae_lambda: 0.05, entropy: 0.15, rollout_steps: 4, our_heads: true, normalize_advantage: false, vf_coef: 1, max_grad_norm: 1, score: 93.97}
PufferLib:
- {optimizer: adam, learning_rate: 0.008, gae_lambda: 0.05, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0, score: 88.73}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.2, entropy: 0.15, rollout_steps: 10, our_heads: true, prio_alpha: 0, score: 93.56}
- {optimizer: muon, learning_rate: 0.015, gae_lambda: 0.05, entropy: 0.4, rollout_steps: 10, our_heads: true, prio_alpha: 0, score: 91.83}
- {optimizer: muon, learning_rate: 0.03, gae_lambda: 0.05, entropy: 0.3, rollout_steps: 10, our_heads: true, prio_alpha: 0, score: 91.76}
