"""Whatever a learning rule keeps on `self`, as arrays and plain data for a checkpoint, and back."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from general_env.errors import UserError, quoted

_PLAIN = (bool, int, float, str, type(None), np.ndarray)


def lasting_parts(value: Any, name: str = "self") -> Iterator[str]:
    """Those that a resume must fill in place, since optimisers refer to them: modules and trained tensors."""
    if hasattr(value, "load_state_dict") or (torch.is_tensor(value) and value.requires_grad and value.is_leaf):
        yield name
    for key, item in _items(value):
        yield from lasting_parts(item, f"{name}.{key}")


def stored(value: Any, name: str = "self") -> dict[str, Any]:
    """Each value has its kind beside it."""
    if hasattr(value, "load_state_dict"):
        return {"state": stored(value.state_dict(), name)}
    if torch.is_tensor(value):
        return {"tensor": value.numpy(force=True).copy()}
    if isinstance(value, np.generic):
        return {"scalar": np.array(value)}
    if isinstance(value, dict) or type(value) in (list, tuple):
        kind = "dict" if isinstance(value, dict) else type(value).__name__
        pairs = ({"key": stored(key, name), "item": stored(item, f"{name}.{key}")} for key, item in _items(value))
        return {kind: {str(place): pair for place, pair in enumerate(pairs)}}
    if isinstance(value, _PLAIN):
        return {"plain": copy.copy(value)}
    raise UserError(
        f"the learning rule's {name} holds {quoted(value)}, which no checkpoint can keep. "
        "Use modules, optimisers, tensors, arrays, numbers, and lists or dicts of those"
    )


def restored(saved: dict[str, Any], live: Any, device: torch.device) -> Any:
    """`live` is what `setup` has put in the same place."""
    ((kind, value),) = saved.items()
    if kind == "state":
        live.load_state_dict(restored(value, None, device))
        return live
    if kind == "tensor":
        tensor = torch.tensor(value, device=device)
        if torch.is_tensor(live) and live.requires_grad:
            live.detach().copy_(tensor)
            return live
        return tensor
    if kind in ("plain", "scalar"):
        return value[()] if kind == "scalar" else value
    known, items = dict(_items(live)), {}
    for pair in (value[str(place)] for place in range(len(value))):
        key = restored(pair["key"], None, device)
        items[key] = restored(pair["item"], known.get(key), device)
    if kind != "dict":
        return list(items.values()) if kind == "list" else tuple(items.values())
    own = copy.copy(live) if isinstance(live, dict) else {}  # It may be a defaultdict.
    own.clear()
    own.update(items)
    return own


def _items(value: Any) -> list[tuple[Any, Any]]:
    return list(value.items() if isinstance(value, dict) else enumerate(value) if type(value) in (list, tuple) else ())
