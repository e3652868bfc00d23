# PPO on General: a near-optimal player in a couple of minutes. docs/training.md lists every key.
algo: ppo
seed: 0
total_steps: 5M

env:
  id: General-v0
  num_envs: 1000
  exploring_starts: 0.9   # Most training games start in a random later round.

network:
  width: 128
  depth: 3

optimizer:                # Both rates fall linearly to 0.
  muon_learning_rate: 0.012
  muon_weight_decay: 0.03
  learning_rate: 0.008

ppo:
  rollout_steps: 4
  batch_size: 1000
  gae_lambda: 0.2         # Low, since the dice make long returns noisy.
  entropy_start: 0.045
  entropy_end: 0.0005
  log_barrier: 0.1        # Keeps the agent trying rare moves, such as recording five of a kind.
  value_weight: 1
