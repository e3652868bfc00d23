# python -m agents.sweep --code examples/a2c.py --config examples/a2c.yaml
# python -m agents.report runs/a2c
base: quickstart
seeds: [0, 1, 2]
overrides: {total_steps: 1M}
variants:
  ppo:
  a2c: {algo: a2c, a2c.entropy: 0.08}
