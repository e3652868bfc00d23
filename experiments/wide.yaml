# A wider and deeper `quickstart`. The ablation and the house rules were studied on it, and the peers were tuned for it.
algo: ppo
seed: 0
total_steps: 4800k

env:
  id: General-v0
  num_envs: 2000
  exploring_starts: 0.7   # Most training games start in a random later round.

network:
  width: 96
  depth: 3

optimizer:                # Both rates fall linearly to 0.
  muon_learning_rate: 0.035
  muon_weight_decay: 0.03
  learning_rate: 0.02

ppo:
  rollout_steps: 2
  batch_size: 2000
  gae_lambda: 0.05        # Low, since the dice make long returns noisy.
  entropy_start: 0.012
  entropy_end: 0.0005
  log_barrier: 0.8        # So that it never quite stops trying a move, such as recording five of a kind.
  value_weight: 1
