"""A module's parameters as arrays. They share the parameters' memory, and so follow any training."""

import weakref
from collections.abc import Iterable

import numpy as np
from torch import Tensor

_KNOWN: weakref.WeakKeyDictionary[object, tuple[list[int], list[np.ndarray]]] = weakref.WeakKeyDictionary()


def arrays_of(module: object, parameters: Iterable[Tensor | None]) -> list[np.ndarray]:
    """They are kept until a parameter moves to other memory, since making them takes longer than a small product."""
    given = [parameter for parameter in parameters if parameter is not None]
    addresses, known = [parameter.data_ptr() for parameter in given], _KNOWN.get(module)
    if known is None or known[0] != addresses:
        known = _KNOWN[module] = addresses, [parameter.numpy(force=True) for parameter in given]
    return known[1]
