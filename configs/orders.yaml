# PPO against itself at Orders. The shipped `selfplay` agents began with it, and then met their exploiters.
# For the one on the other map, add env.rules.map=island total_steps=12M.
algo: ppo
seed: 0
total_steps: 24M
checkpoint_steps: 4M
log_steps: 160k

env:
  id: Orders-v0
  rules: {map: alpine}
  opponent: self
  exploring_starts: 0

network:
  width: 192

optimizer:
  muon_learning_rate: 0.012
  muon_weight_decay: 0.03

ppo:
  rollout_steps: 16
  batch_size: 4000
  gae_lambda: 0.85        # An order is several decisions long, and the opponent's hand is hidden.
  entropy_start: 0.03
  entropy_end: 0.003

evaluation:
  steps: 2M
  games: 500
