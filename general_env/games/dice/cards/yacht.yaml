# Yacht, as in Nintendo's collection of tabletop games.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - chance
  - {name: four_of_a_kind, scores: all_dice}
  - full_house
  - {name: small_straight, scores: 15}
  - {name: large_straight, scores: 30}
  - {name: five_of_a_kind, scores: 50}
served: first_roll
straights: []
five_counts_as: [four_of_a_kind, full_house]
upper_bonus: {at: 63, points: 35}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [1]
won_by: total
sweep_bonus: 0
