# Model-based learning for any dice game. Give it env.id, env.rules and env.players. docs/lookahead.md explains it.
algo: lookahead
seed: 0
total_steps: 1200k
log_steps: 20k

env:
  id: General-v0
  num_envs: 192
  exploring_starts: 0.8   # The last rounds are the hardest to get right.

network:
  width: 128
  depth: 2

optimizer:
  muon_learning_rate: 0.008
  muon_steps: 3
  learning_rate: 0.003

evaluation:
  steps: 200k
  games: 400
  final_games: 2000
