# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: ppo
seed: 0
total_steps: 5M
env:
  id: General-v0
  num_envs: 1000
  exploring_starts: 0.9
network:
  width: 128
  depth: 3
optimizer:
  muon_learning_rate: 0.012
  muon_weight_decay: 0.03
  learning_rate: 0.008
ppo:
  rollout_steps: 4
  batch_size: 1000
  gae_lambda: 0.2
  entropy_start: 0.045
  entropy_end: 0.0005
  log_barrier: 0.1
  value_weight: 1
