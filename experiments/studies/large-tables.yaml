# The recipe for large tables at Conquest, with one ingredient taken out at a time. Each run takes about ten minutes.
base: conquest-tables
seeds: [0]
overrides:
  init_from: ../../agents/shipped/Conquest-v1/selfplay/init_from
  total_steps: 9M
  threads: 1
  evaluation: {steps: 18M, games: 12, final_games: 12}
variants:
  recipe:
  no-forecasts: {ppo.forecast_start: 0}
  no-threats: {env.observation: features}
  small-tables:
    env.mix:
      - {players: 2, map: generated-32..46-1000..999999, max_turns: 80}
      - {players: 2, map: generated-24..46-1000..999999, max_turns: 80, fortifications: 1..10, fortify_range: neighbours}
      - {players: 3, map: generated-24..46-1000..999999, max_turns: 140, alliances: false, set_step: 1..6}
      - {players: 3, map: generated-24..46-1000..999999, max_turns: 140}
