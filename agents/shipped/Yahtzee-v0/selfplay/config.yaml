algo: ppo
label:
env:
  id: Yahtzee-v0
  rules: {}
  players: 2
  mix: []
  opponent: self
  past_selves: 5
  past_steps: 1000000
  observation: features
  wrappers: []
  num_envs: 4000
  exploring_starts: 0.7
seed: 0
init_from: ./init_from
total_steps: 220000000
earlier_stages: []
checkpoint_steps: 10000000
keep_checkpoints: 3
log_steps: 800000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 220000000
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
  learning_rate: 0.004
  muon: true
  muon_learning_rate: 0.004
  muon_momentum: 0.9
  muon_weight_decay: 0.02
  max_grad_norm: 1.0
ppo:
  rollout_steps: 4
  batch_size: 16000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.1
  clip_range: 0.2
  entropy_start: 0.006
  entropy_end: 0.0003
  log_barrier: 0.7
  value_weight: 0.5
  normalize_advantage: false
