# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: ppo
seed: 0
total_steps: 200M
checkpoint_steps: 10M
log_steps: 800k
threads: 2
env:
  id: General-v0
  players: 2
  opponent: self
  num_envs: 4000
network:
  width: 192
optimizer:
  muon_learning_rate: 0.008
  muon_weight_decay: 0.02
  learning_rate: 0.004
ppo:
  batch_size: 8000
  entropy_start: 0.02
  entropy_end: 0.0003
  log_barrier: 1
  value_weight: 0.25
evaluation:
  steps: 20M
  games: 2000
