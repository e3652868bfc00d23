base: quickstart
overrides:
  total_steps: 64
  env.num_envs: 4
  env.rules: {rolls: 2}
  network.width: 2
  network.depth: 1
  evaluation.steps: 16
  evaluation.games: 4
grid:
  ppo.epochs: [2]
variants:
  recipe:
  plain: {network.layer_norm: false}
