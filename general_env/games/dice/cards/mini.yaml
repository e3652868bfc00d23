# A card that is small enough for tables of every position, to teach with.
rolls: 3
boxes:
  - sixes
  - {name: full_house, scores: 25}
  - {name: small_straight, scores: 30}
served: first_roll
straights: []
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 63, points: 0}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [1]
won_by: total
sweep_bonus: 0
