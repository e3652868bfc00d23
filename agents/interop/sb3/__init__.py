"""The border with Stable-Baselines3. No other folder imports that library."""
