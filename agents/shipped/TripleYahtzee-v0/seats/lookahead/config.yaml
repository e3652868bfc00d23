algo: lookahead
label:
env:
  id: TripleYahtzee-v0
  rules: {}
  players: 8
  mix: []
  opponent: self
  past_selves: 5
  past_steps: 1000000
  observation: dict
  wrappers: []
  num_envs: 192
  exploring_starts: 0.8
seed: 0
init_from:
dataset:
total_steps: 2000000
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 20000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 100000000
  games: 16
  final_games: 64
network:
  kind: mlp
  width: 160
  depth: 2
  layer_norm: true
  policy:
  group_actions: false
  scale_value: false
optimizer:
  learning_rate: 0.003
  adam_momentum: 0.9
  muon: true
  muon_learning_rate: 0.008
  muon_momentum: 0.9
  muon_steps: 3
  muon_weight_decay: 0.0
  max_grad_norm: 1.0
lookahead:
  batch_size: 384
  replay_size: 4000
  leads: 8
  epsilon: 0.1
