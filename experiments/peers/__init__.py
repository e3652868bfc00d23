"""Other people's trainers, set up for `experiments.race`."""
