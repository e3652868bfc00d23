base: quickstart
overrides:
  total_steps: 64
  precision: float32
  env.num_envs: 4
  env.rules: mini
  network.width: 2
  network.depth: 1
  evaluation.steps: 64
  evaluation.games: 4
search:
  trials: 2
  space:
    optimizer.learning_rate: {low: 3e-4, high: 1e-2, log: true}
    ppo.epochs: {low: 1, high: 3, integer: true}
    ppo.rollout_steps: [2, 4]
