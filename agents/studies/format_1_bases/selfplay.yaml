# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: ppo
seed: 0
total_steps: 20M
checkpoint_steps: 2M
log_steps: 80k
env:
  id: General-v0
  players: 2
  opponent: self
optimizer:
  muon_weight_decay: 0.02
ppo:
  rollout_steps: 8
  batch_size: 2000
  entropy_start: 0.03
  value_weight: 0.25
evaluation:
  steps: 1M
  games: 2000
