# PPO against itself at Conquest for three, on the small map.
algo: ppo
seed: 0
total_steps: 12M
checkpoint_steps: 4M
log_steps: 160k

env:
  id: Conquest-v1
  rules: {map: isles}
  players: 3
  opponent: self
  exploring_starts: 0     # Games on a map have no later starts; their deal is random anyway.

network:
  width: 192

optimizer:
  muon_learning_rate: 0.012
  muon_weight_decay: 0.03

ppo:
  rollout_steps: 16
  batch_size: 4000
  gae_lambda: 0.8         # A turn is many decisions long.
  entropy_start: 0.02
  entropy_end: 0.001

evaluation:
  steps: 2M
  games: 600
