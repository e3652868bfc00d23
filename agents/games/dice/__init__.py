"""Playing the dice games: the heuristic, the exact solvers, and the measures that they allow."""
