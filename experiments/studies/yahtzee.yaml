# The yahtzee recipe.
base: yahtzee
seeds: [0, 1, 2]
overrides: {evaluation.steps: 1M}
