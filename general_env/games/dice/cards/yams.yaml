# A family's Yams, with a free, a falling and a rising column.
rolls: 3
boxes:
  - ones
  - twos
  - threes
  - fours
  - fives
  - sixes
  - chance
  - {name: large_straight, plus: 20}
  - {name: full_house, plus: 20}
  - {name: four_of_a_kind, plus: 40}
  - {name: five_of_a_kind, plus: 50, title: Yams}
served: first_roll
straights: []
five_counts_as: [four_of_a_kind]
upper_bonus: {at: 60, points: 30}
joker: none
extra_bonus: 0
served_five_wins: false
columns: [{order: any}, {order: down}, {order: up}]
won_by: total
sweep_bonus: 0
