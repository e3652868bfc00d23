# A search around the quickstart recipe, on the game that it finds harder. Its seed is not one that results use.
base: quickstart
seeds: [100]
overrides:
  env.id: Wuerfelpoker-v0
search:
  trials: 20
  space:
    optimizer.muon_learning_rate: {low: 0.01, high: 0.06, log: true}
    optimizer.muon_weight_decay: {low: 0.005, high: 0.1, log: true}
    ppo.gae_lambda: {low: 0.02, high: 0.3}
    ppo.entropy_start: {low: 0.005, high: 0.03}
    ppo.rollout_steps: [1, 2, 4]
