algo: dqn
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
total_steps: 10000000
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 40000
threads: 1
device: auto
custom: []
evaluation:
  steps: 500000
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
  muon_weight_decay: 0.01
  max_grad_norm: 1.0
dqn:
  replay_steps: 64
  batch_size: 1000
  updates: 1
  warmup_steps: 0
  gamma: 1.0
  tau: 0.05
  epsilon_start: 0.3
  epsilon_end: 0.3
