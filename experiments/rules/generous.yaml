# Far from the standard rules: a fourth throw, larger prizes, and served hands on any full throw.
rolls: 4
points: {straight: 35, five_of_a_kind: 100}
served: any_full_throw
five_counts_as: [four_of_a_kind, full_house]
