# Escalero, the card of Escalero-v0: Würfelpoker in three columns, each won apart.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - {name: straight, scores: 20, served_bonus: 5}
  - {name: full_house, scores: 30, served_bonus: 5}
  - {name: four_of_a_kind, scores: 40, served_bonus: 5}
  - {name: five_of_a_kind, scores: 50, served_bonus: 30}
served: any_full_throw
straights: [[1, 2, 3, 4, 5], [2, 3, 4, 5, 6]]
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 63, points: 0}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [{game_points: 1}, {game_points: 2}, {game_points: 4}]
won_by: columns
sweep_bonus: 2
