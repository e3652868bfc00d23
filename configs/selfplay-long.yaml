# A long run of PPO against itself at two-player General. Its shipped `selfplay` comes from it.
algo: ppo
seed: 0
total_steps: 160M
checkpoint_steps: 8M
log_steps: 400k

env:
  id: General-v0
  players: 2
  opponent: self
  num_envs: 2000

network:
  width: 192

optimizer:
  muon_weight_decay: 0.02

ppo:
  rollout_steps: 4
  batch_size: 4000
  gae_lambda: 0.3
  entropy_start: 0.025
  entropy_end: 0.0005
  value_weight: 0.25      # A win counts 4, so the value's errors are larger.

evaluation:
  steps: 8M
  games: 2000
