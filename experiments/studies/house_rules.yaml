# Bozó, which the shipped `ppo` never met. experiments/house_rules.py runs it, and also scores that agent as it is.
base: ../wide.yaml
seeds: [0, 1, 2]
overrides: {env.rules: bozo, evaluation.steps: 1M}
variants:
  from-scratch:
  fine-tuned:
    init_from: ppo
    network.width: 160
    optimizer: {muon_learning_rate: 0.002, learning_rate: 0.001}
    ppo: {entropy_start: 0.004}
