# PPO on General: a near-optimal player in half a minute. docs/training.md lists every key.
algo: ppo
seed: 0
total_steps: 6600k
threads: auto
checkpoint_steps: 2M

env:
  id: General-v0
  num_envs: 2000
  exploring_starts: 0.9   # Most training games start in a random later round.

network:
  width: 64               # In the same seconds, more steps on a small trunk beat fewer on a large one.
  depth: 2

optimizer:                # Both rates fall linearly to 0.
  muon_learning_rate: 0.035
  muon_steps: 4
  muon_weight_decay: 0.015
  learning_rate: 0.02

ppo:
  rollout_steps: 2
  batch_size: 2000
  gae_lambda: 0.05        # Low, since the dice make long returns noisy.
  entropy_start: 0.017
  entropy_end: 0.0001
  log_barrier: 0.8        # So that it never quite stops trying a move, such as recording five of a kind.
  value_weight: 1

evaluation:
  steps: 500k
  games: 500
