# Masked Double DQN on General. docs/training.md lists every key.
algo: dqn
seed: 0
total_steps: 10M

env:
  id: General-v0
  num_envs: 1000
  exploring_starts: 0.9

optimizer:                # Far below PPO's rates: the best two moves' values often differ by a fraction of a point.
  muon_learning_rate: 0.004
  muon_weight_decay: 0.01
  learning_rate: 0.0002

dqn:
  batch_size: 1000        # One update for each step of all games, with as many samples as that step gave.
  replay_steps: 1         # A new sample costs less than learning from it, so each is used exactly once.
  tau: 0.1
  epsilon_start: 0.3      # DQN learns the best move's value whichever move it makes, so it can keep exploring.
  epsilon_end: 0.3

evaluation:
  steps: 500k
