# A longer PPO run, for a closer approach to perfect play. The shipped `ppo` agents come from it.
algo: ppo
seed: 0
total_steps: 20M
checkpoint_steps: 2M
log_steps: 80k

env:
  id: General-v0

optimizer:
  muon_weight_decay: 0.03   # Keeps the weights small, so that late updates still count.

ppo:
  rollout_steps: 8
  batch_size: 2000
  gae_lambda: 0.3
  entropy_start: 0.05

evaluation:
  steps: 1M
