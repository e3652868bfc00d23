# Generala, Argentina's form of General, and the card of Generala-v0.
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
  - {name: five_of_a_kind, scores: 50}
  - {name: double, needs: second_five_of_a_kind, scores: 100}
served: first_roll
straights: [[1, 2, 3, 4, 5], [2, 3, 4, 5, 6], [3, 4, 5, 6, 1]]
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 63, points: 0}
joker: none
extra_bonus: 0
served_five_wins: true
columns: [1]
won_by: total
sweep_bonus: 0
