# Scandinavian Yatzy, the card of Yatzy-v0.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - one_pair
  - two_pairs
  - three_of_a_kind
  - four_of_a_kind
  - {name: small_straight, needs: [[1, 2, 3, 4, 5]], scores: 15}
  - {name: large_straight, needs: [[2, 3, 4, 5, 6]], scores: 20}
  - full_house
  - chance
  - {name: five_of_a_kind, scores: 50}
served: first_roll
straights: []
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 63, points: 50}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [1]
won_by: total
sweep_bonus: 0
