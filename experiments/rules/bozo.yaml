# Bozó, as it is played in Brazil.
points: {straight: 30, full_house: 20, four_of_a_kind: 40, five_of_a_kind: 50}
served_points: {straight: 35, full_house: 25, four_of_a_kind: 45, five_of_a_kind: 55}
straights: [[1, 2, 3, 4, 5], [2, 3, 4, 5, 6]]
five_counts_as: []
