# A long DQN run. The shipped `dqn` of General, Würfelpoker and Yahtzee comes from it.
algo: dqn
seed: 0
total_steps: 32M
checkpoint_steps: 8M
log_steps: 400k

env:
  id: General-v0
  num_envs: 2000
  exploring_starts: 0.9

network:
  width: 160

optimizer:
  muon_learning_rate: 0.002
  muon_weight_decay: 0.02
  learning_rate: 0.00012

dqn:
  batch_size: 2000        # A Q-value is an average over the dice, so large batches sharpen it.
  replay_steps: 1
  tau: 0.1

evaluation:
  steps: 4M
