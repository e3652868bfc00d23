algo: ppo
label:
env:
  id: Conquest-v1
  rules:
    map: generated-42-0
  players: 6
  mix: [{players: 6, map: generated-36..46-1000..999999, max_turns: 240}, {players: 6, map: generated-36..46-1000..999999, max_turns: 240, alliances: false, fortifications: 1..3, fortify_range: neighbours}, {players: 6, map: generated-26..44-1000..999999, max_turns: 240, alliances: false, set_step: 1..6}, {players: 6, map: generated-30..44-1000..999999, max_turns: 300, alliances: false, set_values: 3..8, set_step: 0, fortifications: 1..3, fortify_range: neighbours}, {players: 5, map: generated-24..44-1000..999999, max_turns: 200, set_values: 4..10, set_step: 0..4}, {players: 4, map: generated-30..46-1000..999999, max_turns: 160}, {players: 3, map: generated-12..40-1000..999999, max_turns: 140, alliances: false, fortifications: 0..2, fortify_range: neighbours}, {players: 2, map: generated-32..46-1000..999999, max_turns: 80}, {players: 2, map: generated-24..46-1000..999999, max_turns: 80}, {players: 2, map: generated-10..44-1000..999999, max_turns: 80, fortifications: 1..10, fortify_range: neighbours}]
  opponent: self
  past_selves: 5
  past_steps: 1000000
  observation: threats
  wrappers: []
  num_envs: 1000
  exploring_starts: 0.0
seed: 0
init_from: ./init_from
dataset:
total_steps: 90000000
earlier_stages: []
checkpoint_steps: 4000000
keep_checkpoints: 3
log_steps: 500000
threads: 2
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 45000000
  games: 24
  final_games: 120
network:
  kind: graph
  width: 32
  depth: 3
  layer_norm: true
  policy:
  group_actions: true
  scale_value: true
optimizer:
  learning_rate: 0.0012
  adam_momentum: 0.9
  muon: true
  muon_learning_rate: 0.006
  muon_momentum: 0.9
  muon_steps: 5
  muon_weight_decay: 0.02
  max_grad_norm: 1.0
ppo:
  rollout_steps: 32
  batch_size: 1000
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.85
  value_lambda: 0.95
  forecast_start: 0.005
  forecast_end: 0.0
  clip_range: 0.2
  entropy_start: 0.003
  entropy_end: 0.001
  log_barrier: 0.0
  value_weight: 0.5
  normalize_advantage: false
  kept_share: 0.25
