# python -m agents.sweep --code examples/features.py --config examples/features.yaml
# python -m agents.report runs/features
base: quickstart
seeds: [0, 1, 2]
overrides: {total_steps: 1M}
variants:
  ours:
  with-runs:
    env.observation: with-runs
    network: {group_actions: true, scale_value: true}   # They work, since these features begin with ours.
