# A long PPO run, for a close approach to perfect play. The shipped `ppo` agents come from it.
algo: ppo
seed: 0
total_steps: 80M
checkpoint_steps: 8M
log_steps: 400k

env:
  id: General-v0
  num_envs: 2000

network:
  width: 192

optimizer:
  muon_weight_decay: 0.02   # Keeps the weights small, so that late updates still count.

ppo:
  rollout_steps: 4
  batch_size: 4000
  gae_lambda: 0.2           # The value is nearly exact by now, so the dice's noise can be left out.
  entropy_start: 0.04
  entropy_end: 0.0005       # What is left to learn are differences of hundredths of a point.

evaluation:
  steps: 4M
