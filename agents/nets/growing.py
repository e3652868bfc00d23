"""A trained graph network's weights, for one that reads more inputs. It starts as the same function."""

from collections.abc import Mapping

import numpy as np

Weights = Mapping[str, np.ndarray]


def with_more_inputs(weights: Weights, wanted: Weights, fixed: int) -> dict[str, np.ndarray]:
    """The weights, with zeros for the new inputs. Those come last, except for a place's `fixed` ones."""
    grown = dict(weights)
    for name, matrix in weights.items():
        if name.endswith("_embedding.weight") and (added := wanted[name].shape[1] - matrix.shape[1]) > 0:
            at = matrix.shape[1] - fixed * name.endswith("place_embedding.weight")
            grown[name] = np.insert(matrix, [at] * added, 0, axis=1)
    return grown
