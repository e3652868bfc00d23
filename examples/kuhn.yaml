# python -m agents.train --code examples/kuhn.py --config examples/kuhn.yaml --out runs/kuhn
# python -m agents.play --code examples/kuhn.py --opponent runs/kuhn
total_steps: 1800k
env: {id: Kuhn-v0, opponent: self, num_envs: 500, exploring_starts: 0}
network: {width: 32, depth: 2, layer_norm: false}

# Self-play circles around an equilibrium that mixes its moves. Momentum widens that circle, and entropy narrows it.
optimizer: {muon: false, learning_rate: 0.002, adam_momentum: 0}
ppo: {rollout_steps: 1, batch_size: 500, value_weight: 0.3, entropy_start: 0.15, entropy_end: 0.1, log_barrier: 0.7}
