# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: ppo
seed: 0
total_steps: 72M
checkpoint_steps: 8M
log_steps: 400k
env:
  id: General-v0
  exploring_starts: 0.9
network:
  width: 160
optimizer:
  muon_learning_rate: 0.005
  muon_weight_decay: 0.02
  learning_rate: 0.004
ppo:
  batch_size: 2000
  gae_lambda: 0.15
  entropy_start: 0.05
  entropy_end: 0.0005
  value_weight: 1
evaluation:
  steps: 4M
