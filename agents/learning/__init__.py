"""Training on Stable-Baselines3. Nothing here imports a solver: evaluation arrives as a callback."""
