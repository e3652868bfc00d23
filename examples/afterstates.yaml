# python -m agents.sweep --code examples/afterstates.py --config examples/afterstates.yaml
# python -m agents.report runs/afterstates
base: quickstart
seeds: [0, 1, 2]
overrides: {total_steps: 100k, env.rules: mini, env.num_envs: 250, evaluation.games: 200}
variants:
  ppo: {ppo.batch_size: 250}
  afterstates: {algo: afterstates}
