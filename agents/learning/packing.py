"""Python values as arrays and plain data for a checkpoint, and back.

Nothing is pickled. Data is stored with its kind beside it. Objects with code of their own, such as modules, are made
again by the user's code on a resume, and filled in place.
"""

import copy
import dataclasses
import inspect
import io
import os
import random
import sys
from collections import deque
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from torch import Tensor

from agents.system.console import notice_once
from general_env.agent import Agent
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.plugins import is_users

Saved = dict[str, Any]  # Nested arrays and plain data, as a checkpoint holds them.
Kept = Any  # Whatever a user's code keeps in an attribute.

_PLAIN = (bool, int, float, str, type(None))
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
# These hold nothing that training changes, or nothing that could outlast the process.
_STATELESS = (type, Game, Agent, Space, os.PathLike, io.IOBase, range, np.dtype, torch.dtype, torch.device, type(sys))
_KNOWN_LIBRARIES = ("gymnasium", "stable_baselines3", "sb3_contrib", "types")  # Their objects keep plain attributes.


class Unsavable(UserError):
    """An attribute holds something that a checkpoint cannot."""


class Packer:
    """Packs the values that `owner` holds. `device` is the run's, and attributes named in `skip` are left out."""

    def __init__(self, owner: object, device: torch.device, skip: Collection[str] = (), lenient: bool = False) -> None:
        """A `lenient` packer leaves out an attribute that cannot be saved, with a notice."""
        self.in_place: dict[str, object] = {}  # What a resume does not make, but finds and fills, by its path.
        self._owner, self._device, self._skip, self._lenient = owner, device, skip, lenient
        self._visited = {id(owner)}

    def pack(self, value: Kept, path: str) -> Saved:
        """`path`, such as "self.replay", is for messages."""
        if isinstance(value, np.generic | np.ndarray) and not value.dtype.hasobject:
            return _packed_array(value)
        if type(value) in _PLAIN:
            return {"plain": value}
        if isinstance(value, Tensor):
            return self._pack_tensor(value, path)
        if isinstance(value, dict):
            return self._pack_pairs(value.items(), path)
        if type(value) in _CONTAINERS.values():
            return self._pack_container(value, path)
        name = [type(value).__module__, type(value).__qualname__]
        if _find_record_type(name, self._owner) is type(value):
            return {"record": name, "fields": self.pack(_attributes_of(value), path)}
        self.in_place[path] = value
        return self._pack_object(value, path)

    def pack_attributes(self, value: object, path: str) -> Saved:
        attributes = {}
        for name, item in _attributes_of(value).items():
            try:
                if name not in self._skip:
                    attributes[name] = self.pack(item, f"{path}.{name}")
            except Unsavable as error:
                if not self._lenient:
                    raise
                notice_once(f"A resumed run will have to make this anew: {error}.")
        return {"attributes": attributes}

    def _pack_tensor(self, tensor: Tensor, path: str) -> Saved:
        if tensor.requires_grad and tensor.is_leaf:  # An optimiser refers to it.
            self.in_place[path] = tensor
        is_bfloat16 = tensor.dtype == torch.bfloat16  # NumPy lacks it.
        return {
            "tensor": (tensor.float() if is_bfloat16 else tensor).numpy(force=True).copy(),
            "bfloat16": is_bfloat16,
            "device": None if tensor.device.type == self._device.type else str(tensor.device),
        }

    def _pack_pairs(self, pairs: Iterable[tuple[object, object]], path: str) -> Saved:
        packed = ({"key": self.pack(key, path), "item": self.pack(item, f"{path}.{key}")} for key, item in pairs)
        return {"dict": {str(place): pair for place, pair in enumerate(packed)}}

    def _pack_container(self, value: Kept, path: str) -> Saved:
        kind, limit = type(value).__name__, {"maxlen": value.maxlen} if isinstance(value, deque) else {}
        item_types = set(map(type, value))
        if item_types <= set(_PLAIN):  # A log of a million numbers must not become a million entries.
            return {"container": kind, "items": {"plain": list(value)}, **limit}
        if len(item_types) == 1 and issubclass(item_types.pop(), np.number):
            return {"container": kind, "items": _packed_array(np.array(list(value))), **limit}
        return {"container": kind, "items": self._pack_pairs(enumerate(value), path), **limit}

    def _pack_object(self, value: Kept, path: str) -> Saved:
        if hasattr(value, "load_state_dict") and not isinstance(value, type):
            return {"state": Packer(self._owner, self._device).pack(value.state_dict(), path)}
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random | torch.Generator):
            return {"generator": self.pack(_generator_state(value), path)}
        is_env = hasattr(value, "step") and hasattr(value, "reset") and hasattr(value, "action_space")
        if id(value) in self._visited or is_env or isinstance(value, _STATELESS):
            return {"attributes": {}}
        self._visited.add(id(value))
        if _keeps_plain_attributes(value):
            return self.pack_attributes(value, path)
        if callable(value):
            return {"attributes": {}}
        raise Unsavable(f"{path} holds {quoted(value)}, which no checkpoint can keep")


class Unpacker:
    """The reverse of `Packer`."""

    def __init__(self, owner: object, device: torch.device) -> None:
        self._owner, self._device = owner, device

    def unpack(self, saved: Saved, live: Kept) -> Kept:
        """The saved value. `live` is what the user's code has put in the same place, or None."""
        if "plain" in saved:
            return saved["plain"]
        if "scalar" in saved:
            return saved["scalar"][()]
        if "npy" in saved:
            return np.load(io.BytesIO(saved["npy"].tobytes()), allow_pickle=False)
        if "tensor" in saved:
            return self._unpack_tensor(saved, live)
        if "dict" in saved:
            return self._unpack_dict(saved["dict"], live)
        if "container" in saved:
            return self._unpack_container(saved, live)
        if "record" in saved:
            return self._unpack_record(saved, live)
        if "state" in saved:
            live.load_state_dict(self.unpack(saved["state"], None))
        elif "generator" in saved:
            _set_generator_state(live, self.unpack(saved["generator"], None))
        elif live is not None:
            attributes = _attributes_of(live)
            for name, item in saved["attributes"].items():
                _set_attribute(live, name, self.unpack(item, attributes.get(name)))
        return live

    def _unpack_tensor(self, saved: Saved, live: object) -> Tensor:
        """It goes where `setup` put it. If it was made later, it goes to the run's device only if it was there."""
        tensor = torch.tensor(saved["tensor"], dtype=torch.bfloat16 if saved["bfloat16"] else None)
        if isinstance(live, Tensor) and live.requires_grad and live.is_leaf:
            live.detach().copy_(tensor)
            return live
        return tensor.to(live.device if isinstance(live, Tensor) else saved["device"] or self._device)

    def _unpack_dict(self, pairs: Saved, live: object) -> dict[object, object]:
        known = live if isinstance(live, dict) else {}
        result = copy.copy(known)  # It may be a defaultdict.
        result.clear()
        for place in range(len(pairs)):
            key = self.unpack(pairs[str(place)]["key"], None)
            result[key] = self.unpack(pairs[str(place)]["item"], known.get(key))
        return result

    def _unpack_container(self, saved: Saved, live: Kept) -> object:
        kind = _CONTAINERS[saved["container"]]
        items = self.unpack(saved["items"], dict(enumerate(live)) if isinstance(live, kind) else None)
        items = items.values() if isinstance(items, dict) else items
        if kind is list and isinstance(live, list):  # In place, since the user's script may hold the same list.
            live[:] = items
            return live
        return deque(items, saved["maxlen"]) if kind is deque else kind(items)

    def _unpack_record(self, saved: Saved, live: Kept) -> object:
        kind = _find_record_type(saved["record"], self._owner)
        if kind is None:
            raise UserError(f"the checkpoint holds a {quoted(saved['record'][1])}, which the code no longer has")
        fields = self.unpack(saved["fields"], _attributes_of(live) if type(live) is kind else None)
        if issubclass(kind, tuple):
            return tuple.__new__(kind, fields.values())
        record = object.__new__(kind)
        for name, value in fields.items():
            _set_attribute(record, name, value)
        return record


def _packed_array(value: np.ndarray | np.generic) -> Saved:
    if value.dtype.kind in "biuf":
        return {"scalar" if isinstance(value, np.generic) else "plain": np.array(value)}
    file = io.BytesIO()  # Such as the states of games, for which safetensors has no type.
    np.save(file, value, allow_pickle=False)
    return {"npy": np.frombuffer(file.getvalue(), np.uint8)}


def _keeps_plain_attributes(value: object) -> bool:
    """Whether it is the user's, or of a library that we know. Setting the attributes of any other could break it."""
    if inspect.isfunction(value):
        return is_users(value.__code__.co_filename)
    module = type(value).__module__
    if module.partition(".")[0] in _KNOWN_LIBRARIES or module == "__main__":
        return hasattr(value, "__dict__")
    file = getattr(sys.modules.get(module), "__file__", None)
    return hasattr(value, "__dict__") and (is_users(file) if file else module not in sys.modules)


def _attributes_of(value: Kept) -> dict[str, object]:
    """An object's attributes, a record's fields, or the variables that a function has closed over."""
    if inspect.isfunction(value):
        return dict(inspect.getclosurevars(value).nonlocals)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if isinstance(value, tuple) else dict(getattr(value, "__dict__", {}))  # type: ignore[attr-defined]


def _set_attribute(owner: Kept, name: str, value: object) -> None:
    if not inspect.isfunction(owner):
        object.__setattr__(owner, name, value)  # A dataclass may be frozen.
    elif name in owner.__code__.co_freevars and owner.__closure__:
        owner.__closure__[owner.__code__.co_freevars.index(name)].cell_contents = value


def _find_record_type(full_name: list[str], owner: object) -> type | None:
    """The dataclass or named tuple of that name, from the owner's module or its own. Nothing is imported."""
    module, name = full_name
    for found in (sys.modules.get(type(owner).__module__), sys.modules.get(module)):
        for part in name.split("."):
            found = getattr(found, "__dict__", {}).get(part)
        if isinstance(found, type) and (dataclasses.is_dataclass(found) or issubclass(found, tuple)):
            return found
    return None


def _generator_state(generator: Kept) -> object:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


def _set_generator_state(generator: Kept, state: Kept) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state.cpu() if isinstance(state, Tensor) else state)
