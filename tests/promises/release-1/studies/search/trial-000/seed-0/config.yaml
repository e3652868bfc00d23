algo: ppo
env:
  id: General-v0
  rules:
    rolls: 2
  players: 1
  opponent:
  observation: features
  num_envs: 4
  exploring_starts: 0.9
seed: 0
init_from:
total_steps: 64
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 40000
threads: 1
device: auto
precision: auto
custom: []
evaluation:
  steps: 16
  games: 4
network:
  width: 2
  depth: 1
  layer_norm: true
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.0020554062603827007
  muon: true
  muon_learning_rate: 0.012
  muon_momentum: 0.9
  muon_weight_decay: 0.03
  max_grad_norm: 1.0
ppo:
  rollout_steps: 2
  batch_size: 1000
  epochs: 3
  gamma: 1.0
  gae_lambda: 0.2
  clip_range: 0.2
  entropy_start: 0.045
  entropy_end: 0.0005
  log_barrier: 0.1
  value_weight: 1.0
  normalize_advantage: false
