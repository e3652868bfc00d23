# DQN with its own recipe, at half of its usual length.
base: dqn
seeds: [0, 1, 2, 3, 4]
overrides: {total_steps: 5M, evaluation.steps: 1M}
grid:
  env.id: [General-v0, Wuerfelpoker-v0]
