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
grid:
  ppo.epochs: [2]
variants:
  recipe:
  parts: {env.observation: tallies, env.wrappers: [root], network.policy: slim, callbacks: [steps-seen]}
