algo: dqn
label:
env:
  id: Yahtzee-v0
  rules: {}
  players: 1
  opponent:
  past_selves: 5
  past_steps: 1000000
  observation: features
  wrappers: []
  num_envs: 2000
  exploring_starts: 0.9
seed: 0
init_from:
total_steps: 24000000
earlier_stages: []
checkpoint_steps: 8000000
keep_checkpoints: 3
log_steps: 400000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 8000000
  games: 1000
network:
  width: 160
  depth: 3
  layer_norm: true
  policy:
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.00012
  muon: true
  muon_learning_rate: 0.002
  muon_momentum: 0.9
  muon_weight_decay: 0.02
  max_grad_norm: 1.0
dqn:
  replay_steps: 1
  batch_size: 2000
  updates: 1
  warmup_steps: 0
  gamma: 1.0
  tau: 0.1
  epsilon_start: 0.3
  epsilon_end: 0.3
