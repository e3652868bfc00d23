algo: ppo
label:
env:
  id: Yahtzee-v0
  rules: {}
  players: 1
  mix: []
  opponent:
  past_selves: 5
  past_steps: 1000000
  observation: features
  wrappers: []
  num_envs: 1000
  exploring_starts: 0.9
seed: 0
init_from:
total_steps: 80000000
earlier_stages: []
checkpoint_steps: 10000000
keep_checkpoints: 3
log_steps: 400000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 20000000
  games: 1000
network:
  kind: mlp
  width: 192
  depth: 3
  layer_norm: true
  policy:
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.005
  muon: true
  muon_learning_rate: 0.006
  muon_momentum: 0.9
  muon_weight_decay: 0.02
  max_grad_norm: 1.0
ppo:
  rollout_steps: 4
  batch_size: 4000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.03
  clip_range: 0.2
  entropy_start: 0.015
  entropy_end: 0.0003
  log_barrier: 0.5
  value_weight: 1.0
  normalize_advantage: false
