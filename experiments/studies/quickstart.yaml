# The quickstart recipe on both games.
base: quickstart
seeds: [0, 1, 2, 3, 4]
grid:
  env.id: [General-v0, Wuerfelpoker-v0]
