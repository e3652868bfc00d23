# Masked Double DQN on General. docs/training.md lists every key.
algo: dqn
seed: 0
total_steps: 10M

env:
  id: General-v0
  num_envs: 1000

optimizer:
  muon_weight_decay: 0.01

dqn:
  batch_size: 1000        # One update for each step of all games, with as many samples as that step gave.
  replay_steps: 64        # New games are cheap, so the buffer is short.
  tau: 0.05
  epsilon_start: 0.3      # It learns the best move's value whichever it makes, so it can keep exploring.
  epsilon_end: 0.3

evaluation:
  steps: 500k
