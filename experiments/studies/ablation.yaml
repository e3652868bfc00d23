# The recipe on General, with one ingredient taken out at a time.
base: ../wide.yaml
seeds: [0, 1, 2]
overrides: {evaluation.steps: 1M}
variants:
  recipe:
  adam-alone: {optimizer: {muon: false, learning_rate: 0.003}}
  plain-head: {network.group_actions: false}
  no-layer-norm: {network.layer_norm: false}
  unscaled-value: {network.scale_value: false}
  no-log-barrier: {ppo.log_barrier: 0, ppo.entropy_start: 0.04}
  no-exploring-starts: {env.exploring_starts: 0}
  usual-lambda: {ppo.gae_lambda: 0.95}
  flat-observation: {env.observation: flat}   # This also loses the grouped head and the scaled value.
