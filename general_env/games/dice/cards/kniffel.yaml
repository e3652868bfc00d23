# Plain Kniffel: Yahtzee's boxes, without jokers and without the extra bonus.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - {name: three_of_a_kind, scores: all_dice}
  - {name: four_of_a_kind, scores: all_dice}
  - {name: full_house, scores: 25}
  - {name: small_straight, scores: 30}
  - {name: large_straight, scores: 40}
  - {name: five_of_a_kind, scores: 50}
  - chance
served: first_roll
straights: []
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 63, points: 35}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [1]
won_by: total
sweep_bonus: 0
