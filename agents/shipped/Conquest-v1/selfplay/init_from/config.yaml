algo: ppo
label:
env:
  id: Conquest-v1
  rules:
    map: generated-42-0
  players: 2
  mix: [{players: 2, map: generated-10..18-1000..999999, max_turns: 60}, {players: 2, map: generated-16..26-1000..999999, max_turns: 60}, {players: 2, map: generated-22..36-1000..999999, max_turns: 60}, {players: 3, map: generated-12..24-1000..999999, max_turns: 90}, {players: 4, map: generated-14..28-1000..999999, max_turns: 120}, {players: 6, map: generated-12..22-1000..999999, max_turns: 150}]
  opponent: self
  past_selves: 5
  past_steps: 1000000
  observation: features
  wrappers: []
  num_envs: 1024
  exploring_starts: 0.0
seed: 0
init_from: ./init_from
dataset:
total_steps: 14000000
earlier_stages: []
checkpoint_steps: 1000000
keep_checkpoints: 3
log_steps: 160000
threads: 1
device: auto
precision: auto
custom: []
callbacks: []
evaluation:
  steps: 2000000
  games: 200
  final_games:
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
  rollout_steps: 16
  batch_size: 2048
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.8
  value_lambda:
  forecast_start: 0.0
  forecast_end: 0.0
  clip_range: 0.2
  entropy_start: 0.006
  entropy_end: 0.001
  log_barrier: 0.0
  value_weight: 0.5
  normalize_advantage: false
  kept_share: 1.0
