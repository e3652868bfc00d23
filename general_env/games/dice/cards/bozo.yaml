# Bozó, Brazil's form of General.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - {name: straight, scores: 30, served_bonus: 5}
  - {name: full_house, scores: 20, served_bonus: 5}
  - {name: four_of_a_kind, scores: 40, served_bonus: 5}
  - {name: five_of_a_kind, scores: 50, served_bonus: 5}
served: first_roll
straights: [[1, 2, 3, 4, 5], [2, 3, 4, 5, 6]]
five_counts_as: []
upper_bonus: {at: 63, points: 0}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [1]
won_by: total
sweep_bonus: 0
