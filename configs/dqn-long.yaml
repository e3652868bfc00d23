# A long DQN run. General's shipped `dqn` comes from it.
algo: dqn
seed: 0
total_steps: 56M
checkpoint_steps: 8M
log_steps: 400k

env:
  id: General-v0
  num_envs: 3200
  exploring_starts: 0.9

network:
  width: 160

optimizer:
  muon_learning_rate: 0.008
  muon_weight_decay: 0.02

dqn:
  batch_size: 3200        # A Q-value is an average over the dice, so large batches sharpen it.
  replay_steps: 32
  tau: 0.1
  epsilon_start: 0.4
  epsilon_end: 0.3

evaluation:
  steps: 4M
