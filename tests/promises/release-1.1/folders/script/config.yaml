algo: reinforce
label:
env:
  id: General-v0
  rules:
    rolls: 3
    boxes: [sixes, {name: full_house, scores: 25}, {name: small_straight, scores: 30}]
    served: first_roll
    straights: []
    five_counts_as: [four_of_a_kind]
    upper_bonus:
      at: 63
      points: 0
    joker: none
    extra_bonus: 0
    served_five_wins: false
  players: 1
  mix: []
  opponent:
  past_selves: 5
  past_steps: 1000000
  observation: with-sum
  wrappers: []
  num_envs: 8
  exploring_starts: 0.5
seed: 0
init_from:
total_steps: 384
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 64
threads: 1
device: auto
precision: float32
custom: []
callbacks: []
evaluation:
  steps: 192
  games: 4
network:
  kind: mlp
  width: 4
  depth: 1
  layer_norm: true
  policy:
  group_actions: false
  scale_value: false
optimizer:
  learning_rate: 0.003
  muon: true
  muon_learning_rate: 0.02
  muon_momentum: 0.9
  muon_weight_decay: 0.0
  max_grad_norm: 1.0
reinforce:
  rollout_steps: 8
  value_weight: 0.5
