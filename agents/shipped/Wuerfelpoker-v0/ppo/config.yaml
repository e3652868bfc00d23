algo: ppo
env:
  id: Wuerfelpoker-v0
  rules: {}
  players: 1
  opponent:
  observation: features
  num_envs: 1000
  exploring_starts: 0.5
seed: 0
init_from:
total_steps: 20000000
earlier_stages: []
checkpoint_steps: 2000000
keep_checkpoints: 3
log_steps: 80000
threads: 1
device: auto
custom: []
evaluation:
  steps: 1000000
  games: 1000
network:
  width: 128
  depth: 3
  layer_norm: true
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.003
  muon: true
  muon_learning_rate: 0.02
  muon_momentum: 0.9
  muon_weight_decay: 0.03
  max_grad_norm: 1.0
ppo:
  rollout_steps: 8
  batch_size: 2000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.3
  clip_range: 0.2
  entropy_start: 0.05
  entropy_end: 0.002
  value_weight: 0.5
  normalize_advantage: false
