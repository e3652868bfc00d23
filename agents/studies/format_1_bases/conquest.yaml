# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: ppo
seed: 0
total_steps: 12M
checkpoint_steps: 4M
log_steps: 160k
env:
  id: Conquest-v0
  rules: {map: isles}
  opponent: self
  exploring_starts: 0
network:
  width: 192
optimizer:
  muon_learning_rate: 0.012
  muon_weight_decay: 0.03
ppo:
  rollout_steps: 16
  batch_size: 4000
  gae_lambda: 0.8
  entropy_start: 0.02
  entropy_end: 0.001
evaluation:
  steps: 2M
  games: 500
