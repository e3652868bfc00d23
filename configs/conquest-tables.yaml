# PPO against itself at Conquest, mostly at tables of four to six, on maps of real size and under varied house rules.
# It is the recipe of the shipped `selfplay`. A game of six has one result in a thousand moves, so it learns slowly
# from scratch: `conquest-v1` makes a start for it, which init_from takes up.
algo: ppo
seed: 0
total_steps: 30M
threads: auto
checkpoint_steps: 4M
log_steps: 500k

env:
  id: Conquest-v1
  rules: {map: generated-42-0}   # The curves are measured on this map, which training never meets.
  players: 6
  opponent: self
  observation: threats
  num_envs: 1000
  exploring_starts: 0
  mix:                           # Each entry draws its ranges anew, once it has played enough on one map.
    - {players: 6, map: generated-36..46-1000..999999, max_turns: 240}
    - {players: 6, map: generated-36..46-1000..999999, max_turns: 240, alliances: false, fortifications: 1..3, fortify_range: neighbours}
    - {players: 6, map: generated-26..44-1000..999999, max_turns: 240, alliances: false, set_step: 1..6}
    - {players: 6, map: generated-30..44-1000..999999, max_turns: 300, alliances: false, set_values: 3..8, set_step: 0, fortifications: 1..3, fortify_range: neighbours}
    - {players: 5, map: generated-24..44-1000..999999, max_turns: 200, set_values: 4..10, set_step: 0..4}
    - {players: 4, map: generated-30..46-1000..999999, max_turns: 160}
    - {players: 3, map: generated-12..40-1000..999999, max_turns: 140, alliances: false, fortifications: 0..2, fortify_range: neighbours}
    - {players: 2, map: generated-32..46-1000..999999, max_turns: 80}
    - {players: 2, map: generated-24..46-1000..999999, max_turns: 80}
    - {players: 2, map: generated-10..44-1000..999999, max_turns: 80, fortifications: 1..10, fortify_range: neighbours}

network:
  kind: graph
  width: 32
  depth: 3

optimizer:
  learning_rate: 0.0012
  muon_learning_rate: 0.006
  muon_weight_decay: 0.02

ppo:
  rollout_steps: 32
  batch_size: 1000
  kept_share: 0.25               # Most moves teach little, and learning from one costs more than making it.
  gae_lambda: 0.85
  value_lambda: 0.95
  forecast_start: 0.005          # A signal at every move, from each seat's armies, territories and cards.
  forecast_end: 0
  entropy_start: 0.003
  entropy_end: 0.001

evaluation:
  steps: 10M
  games: 200
