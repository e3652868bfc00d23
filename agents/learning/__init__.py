"""The networks and the algorithms that train them. Nothing here imports a solver."""

import sys

from agents.runs import config

# Zips that release 1.0 saved from an agent's `.model` name the config's classes under this module.
sys.modules[f"{__name__}.config"] = config
