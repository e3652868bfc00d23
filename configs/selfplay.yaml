# PPO against itself at two-player General. One network plays both seats, and only the result is rewarded.
algo: ppo
seed: 0
total_steps: 20M
checkpoint_steps: 2M
log_steps: 80k

env:
  id: General-v0
  players: 2
  opponent: self

optimizer:
  muon_weight_decay: 0.02

ppo:
  rollout_steps: 8
  batch_size: 2000        # Wins are a noisier signal than points.
  entropy_start: 0.03
  value_weight: 0.25      # A win's reward is scaled to 4, which makes the value's errors larger.

evaluation:
  steps: 1M
  games: 2000
