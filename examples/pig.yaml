# python -m agents.train --code examples/pig.py --config examples/pig.yaml --out runs/pig
# python -m agents.play --code examples/pig.py --opponent runs/pig
total_steps: 1500k
env: {id: Pig-v0, opponent: self, num_envs: 500}
network: {width: 32, depth: 2}
optimizer: {muon_learning_rate: 0.01, learning_rate: 0.005}
ppo: {rollout_steps: 4, batch_size: 1000, gae_lambda: 0.3, entropy_start: 0.02, entropy_end: 0, log_barrier: 0.5}
evaluation: {steps: 500k}
