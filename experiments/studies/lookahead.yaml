# The lookahead config, where its figure can be set beside the best possible.
base: lookahead
seeds: [0, 1, 2]
variants:
  yahtzee: {env.id: Yahtzee-v0}
  general-for-two: {env.players: 2}
