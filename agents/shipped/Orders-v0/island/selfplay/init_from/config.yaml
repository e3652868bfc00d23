algo: ppo
label:
env:
  id: Orders-v0
  rules:
    map: island
  players: 2
  mix: []
  opponent: self
  past_selves: 5
  past_steps: 1000000
  observation: features
  wrappers: []
  num_envs: 1000
  exploring_starts: 0.0
seed: 0
init_from:
total_steps: 12000000
earlier_stages: []
checkpoint_steps: 4000000
keep_checkpoints: 3
log_steps: 160000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 2000000
  games: 500
network:
  kind: mlp
  width: 192
  depth: 3
  layer_norm: true
  policy:
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.003
  muon: true
  muon_learning_rate: 0.012
  muon_momentum: 0.9
  muon_weight_decay: 0.03
  max_grad_norm: 1.0
ppo:
  rollout_steps: 16
  batch_size: 4000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.85
  clip_range: 0.2
  entropy_start: 0.03
  entropy_end: 0.003
  log_barrier: 0.0
  value_weight: 0.5
  normalize_advantage: false
