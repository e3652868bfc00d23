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
variants:
  idea: {algo: reinforce, env.observation: with-sum}
