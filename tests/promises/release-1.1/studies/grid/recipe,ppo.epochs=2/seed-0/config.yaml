algo: ppo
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
  observation: features
  wrappers: []
  num_envs: 4
  exploring_starts: 0.7
seed: 0
init_from:
total_steps: 64
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 40000
threads: 1
device: auto
precision: float32
custom: []
callbacks: []
evaluation:
  steps: 64
  games: 4
network:
  kind: mlp
  width: 2
  depth: 1
  layer_norm: true
  policy:
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.02
  muon: true
  muon_learning_rate: 0.035
  muon_momentum: 0.9
  muon_weight_decay: 0.03
  max_grad_norm: 1.0
ppo:
  rollout_steps: 2
  batch_size: 2000
  epochs: 2
  gamma: 1.0
  gae_lambda: 0.05
  clip_range: 0.2
  entropy_start: 0.012
  entropy_end: 0.0005
  log_barrier: 0.8
  value_weight: 1.0
  normalize_advantage: false
