# Most of an hour of PPO against itself at two-player General, on two cores.
# General's shipped `selfplay` agent comes from it.
algo: ppo
seed: 0
total_steps: 200M
checkpoint_steps: 10M
log_steps: 800k
threads: 2

env:
  id: General-v0
  players: 2
  opponent: self
  num_envs: 4000

network:
  width: 192

optimizer:
  muon_learning_rate: 0.008
  muon_weight_decay: 0.02
  learning_rate: 0.004

ppo:
  batch_size: 8000        # Wins are a noisy signal.
  entropy_start: 0.02
  entropy_end: 0.0003
  log_barrier: 1          # A move that is wrong at most leads is right at a few, so keep trying it.
  value_weight: 0.25      # A win's reward is scaled to 4, which makes the value's errors larger.

evaluation:
  steps: 20M
  games: 2000
