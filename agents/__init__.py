"""Agents for general_env: baselines, solvers, trainers and the commands. docs/api.md lists what is public."""
