"""The algorithms, and the loop that gives them experience. Nothing here imports a solver or Stable-Baselines3.

To follow one update, read
`Trainer.advance`, `Algorithm.advance`, `collecting.collect`, rollout.py, and then ppo.py or dqn.py.
"""

from agents.runs.upgrades.pickles import serve_old_names

serve_old_names()  # Zips that earlier releases saved look for their classes in modules that are gone.
