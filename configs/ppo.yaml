# Most of an hour of PPO, for a close approach to perfect play. General's shipped `ppo` comes from it.
algo: ppo
seed: 0
total_steps: 160M
checkpoint_steps: 10M
log_steps: 400k

env:
  id: General-v0
  exploring_starts: 0.8

network:
  width: 160

optimizer:                  # A long run needs lower rates than quickstart's.
  muon_learning_rate: 0.005
  muon_weight_decay: 0.02
  learning_rate: 0.004

ppo:
  batch_size: 4000
  gae_lambda: 0.03          # A long run's value is nearly exact, so trust it more than the noisy returns.
  entropy_start: 0.02
  entropy_end: 0.0003       # Late in the run, the moves to tell apart differ by hundredths of a point.
  log_barrier: 0.3
  value_weight: 1

evaluation:
  steps: 5M
