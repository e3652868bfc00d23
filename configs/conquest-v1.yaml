# PPO against itself at Conquest, on generated maps and for two to six players. One graph network learns them all.
# Small maps teach more in a step than large ones, and what is learned there carries over.
# The shipped `selfplay` trained on this mix before it went on with `conquest-tables`.
algo: ppo
seed: 0
total_steps: 30M
threads: auto
checkpoint_steps: 2M
log_steps: 320k

env:
  id: Conquest-v1
  rules: {map: generated-42-0}   # The curves are measured on this map, which training never meets.
  players: 2
  opponent: self
  num_envs: 1024
  exploring_starts: 0            # Games on a map have no later starts; their deal is random anyway.
  mix:                           # Each entry draws a map's size and seed anew, once it has played enough on one.
    - {players: 2, map: generated-10..18-1000..999999, max_turns: 60}
    - {players: 2, map: generated-16..26-1000..999999, max_turns: 60}
    - {players: 2, map: generated-22..36-1000..999999, max_turns: 60}
    - {players: 3, map: generated-12..24-1000..999999, max_turns: 90}
    - {players: 4, map: generated-14..28-1000..999999, max_turns: 120}
    - {players: 6, map: generated-12..22-1000..999999, max_turns: 150}

network:
  kind: graph
  width: 32
  depth: 3

optimizer:
  learning_rate: 0.002
  muon_learning_rate: 0.01
  muon_weight_decay: 0.02

ppo:
  rollout_steps: 16
  batch_size: 1024
  kept_share: 0.25               # Most moves teach little, and learning from one costs more than making it.
  gae_lambda: 0.8                # A turn is many decisions long.
  entropy_start: 0.015
  entropy_end: 0.001

evaluation:
  steps: 4M
  games: 200
