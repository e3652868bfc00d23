"""From an agent's name to the agent: built in, shipped, a run folder's, or the user's code."""
