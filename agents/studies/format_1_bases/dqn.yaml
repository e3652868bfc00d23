# As release 1.0 bundled it, for the studies that began on it. It never changes.
algo: dqn
seed: 0
total_steps: 10M
env:
  id: General-v0
  num_envs: 1000
  exploring_starts: 0.9
optimizer:
  muon_learning_rate: 0.004
  muon_weight_decay: 0.01
  learning_rate: 0.0002
dqn:
  batch_size: 1000
  replay_steps: 1
  tau: 0.1
  epsilon_start: 0.3
  epsilon_end: 0.3
evaluation:
  steps: 500k
