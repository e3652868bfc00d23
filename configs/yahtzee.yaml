# PPO on Yahtzee: within about two points of perfect play in a few minutes. docs/yahtzee.md has the benchmark.
algo: ppo
seed: 0
total_steps: 12M
log_steps: 80k

env:
  id: Yahtzee-v0
  exploring_starts: 0.9   # Most training games start in a random later round, near the upper bonus.

optimizer:
  muon_learning_rate: 0.015
  muon_weight_decay: 0.02
  learning_rate: 0.01

ppo:
  batch_size: 2000
  gae_lambda: 0.05
  entropy_start: 0.02
  entropy_end: 0.0005
  log_barrier: 0.5
  value_weight: 1

evaluation:
  steps: 500k
