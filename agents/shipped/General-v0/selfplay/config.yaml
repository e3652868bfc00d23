algo: ppo
env:
  id: General-v0
  rules: {}
  players: 2
  opponent: self
  observation: features
  num_envs: 4000
  exploring_starts: 0.5
seed: 0
init_from:
total_steps: 200000000
earlier_stages: []
checkpoint_steps: 10000000
keep_checkpoints: 3
log_steps: 800000
threads: 2
device: auto
precision: auto
custom: []
evaluation:
  steps: 20000000
  games: 2000
network:
  width: 192
  depth: 3
  layer_norm: true
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.004
  muon: true
  muon_learning_rate: 0.008
  muon_momentum: 0.9
  muon_weight_decay: 0.02
  max_grad_norm: 1.0
ppo:
  rollout_steps: 4
  batch_size: 8000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.35
  clip_range: 0.2
  entropy_start: 0.02
  entropy_end: 0.0003
  log_barrier: 1.0
  value_weight: 0.25
  normalize_advantage: false
