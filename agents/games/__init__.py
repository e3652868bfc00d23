"""Each game's own agents, solvers and adapter for the table, offered to the other folders through a `Kit`."""
