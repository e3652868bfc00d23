"""Programs in any language as players, and our agents as such programs: the line protocol, in both directions."""
