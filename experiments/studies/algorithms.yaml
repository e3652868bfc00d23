# Our PPO and DQN on both games, with the same rates.
base: quickstart
seeds: [0, 1, 2, 3, 4]
overrides: {evaluation.steps: 500k}
grid:
  algo: [ppo, dqn]
  env.id: [General-v0, Wuerfelpoker-v0]
