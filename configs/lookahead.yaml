# A network that values the positions between turns of any dice game. Give it env.id, env.rules and env.players.
algo: lookahead
seed: 0
total_steps: 2M

env:
  id: General-v0
  num_envs: 512
  exploring_starts: 0.5

network:
  width: 96
  depth: 3
  layer_norm: false

optimizer:
  muon_learning_rate: 0.008
  learning_rate: 0.003

evaluation:
  steps: 500k
  games: 500
