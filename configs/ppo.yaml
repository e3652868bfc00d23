# A long PPO run, for a close approach to perfect play. General's shipped `ppo` comes from it, and
# Würfelpoker's from it with `env.id=Wuerfelpoker-v0 total_steps=100M ppo.log_barrier=0.1 ppo.entropy_start=0.04`.
algo: ppo
seed: 0
total_steps: 72M
checkpoint_steps: 8M
log_steps: 400k

env:
  id: General-v0
  exploring_starts: 0.9

network:
  width: 160

optimizer:                  # A long run needs lower rates than quickstart's.
  muon_learning_rate: 0.005
  muon_weight_decay: 0.02
  learning_rate: 0.004

ppo:
  batch_size: 2000
  gae_lambda: 0.15          # A long run's value is nearly exact, so trust it more than the noisy returns.
  entropy_start: 0.05
  entropy_end: 0.0005       # Late in the run, the moves to tell apart differ by hundredths of a point.
  value_weight: 1

evaluation:
  steps: 4M
