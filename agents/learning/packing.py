"""Python values as arrays and plain data for a checkpoint, and back.

Nothing is pickled. Data is stored with its kind beside it. Whatever has code of its own, such as a module, is made
again by the user's code on a resume, and filled in place.
"""

import copy
import enum
import inspect
import io
import os
import random
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from torch import Tensor

from agents.learning.rollout import Rollout
from general_env.agent import Agent
from general_env.errors import UserError, quoted
from general_env.game import Game
from general_env.plugins import is_users

Saved = dict[str, Any]  # Nested arrays and plain data, as a checkpoint holds them.
Kept = Any  # Whatever a user's code keeps in an attribute.

_PLAIN = {bool, int, float, str, type(None)}
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
_DICTS: dict[str, Kept] = {kind.__name__: partial(defaultdict, kind) for kind in (int, float, list, set, dict)}
_DICTS["Counter"] = Counter
# These hold nothing that training changes, or nothing that could outlast the process.
_STATELESS = (type, Game, Agent, Space, os.PathLike, io.IOBase, range, np.dtype, torch.dtype, torch.device, type(sys))
_GENERATORS = (np.random.RandomState, random.Random, torch.Generator)
_KNOWN_LIBRARIES = ("gymnasium", "stable_baselines3", "sb3_contrib")  # Their objects keep plain attributes.


class Unsavable(UserError):
    """An attribute holds something that a checkpoint cannot."""


class Packer:
    """Packs the values that `owner` holds. `device` is the run's, and attributes named in `skip` are left out."""

    def __init__(self, owner: object, device: torch.device, skip: Collection[str] = (), lenient: bool = False) -> None:
        """A `lenient` packer leaves out an attribute that cannot be saved, where another raises `Unsavable`."""
        self.in_place: dict[str, object] = {}  # What a resume cannot make, but must find, by its path.
        self.left_out: list[str] = []
        self._owner, self._device, self._skip, self._lenient = owner, device, skip, lenient
        self._enclosing = [id(owner)]

    def pack(self, value: Kept, path: str) -> Saved:
        """`path`, such as "self.replay", is for messages."""
        if type(value) in _PLAIN:
            return {"plain": value}
        if isinstance(value, np.generic | np.ndarray) and not value.dtype.hasobject:
            return _packed_array(value)
        if isinstance(value, bytes):
            return {"bytes": value.hex()}
        if isinstance(value, Tensor):
            return self._pack_tensor(value, path)
        if isinstance(value, np.random.Generator) and isinstance(value.bit_generator, np.random.PCG64):
            return {"pcg64": value.bit_generator.state}
        if id(value) in self._enclosing:
            return self._found_again(value, path)
        self._enclosing.append(id(value))
        try:
            if isinstance(value, dict):
                return self._pack_dict(value, path)
            if isinstance(value, tuple(_CONTAINERS.values())):
                return self._pack_container(value, path)
            return self._pack_object(value, path)
        finally:
            self._enclosing.pop()

    def pack_attributes(self, value: object, path: str) -> Saved:
        attributes = {}
        for name, item in _attributes_of(value).items():
            try:
                if name not in self._skip and not name.startswith("__"):
                    attributes[name] = self.pack(item, f"{path}.{name}")
            except Unsavable:
                if not self._lenient:
                    raise
                self.left_out.append(f"{path}.{name}")
        return {"attributes": attributes}

    def _pack_tensor(self, tensor: Tensor, path: str) -> Saved:
        if tensor.requires_grad and tensor.is_leaf:  # An optimiser refers to it.
            self.in_place[path] = tensor
        if tensor.is_complex() or tensor.layout != torch.strided:
            raise Unsavable(f"{path} is a sparse or complex tensor, which no checkpoint can keep")
        is_bfloat16 = tensor.dtype == torch.bfloat16  # NumPy lacks it.
        return {
            "tensor": (tensor.float() if is_bfloat16 else tensor).numpy(force=True).copy(),
            "bfloat16": is_bfloat16,
            "device": None if tensor.device.type == self._device.type else str(tensor.device),
        }

    def _pack_dict(self, value: dict[object, object], path: str) -> Saved:
        kind = getattr(getattr(value, "default_factory", type(value)), "__name__", "")
        is_known = kind in _DICTS and isinstance(value, defaultdict | Counter)
        return self._pack_pairs(value.items(), path) | ({"dict_kind": kind} if is_known else {})

    def _pack_pairs(self, pairs: Iterable[tuple[object, object]], path: str) -> Saved:
        packed = ({"key": self.pack(key, path), "item": self.pack(item, f"{path}.{key}")} for key, item in pairs)
        return {"dict": {str(place): pair for place, pair in enumerate(packed)}}

    def _pack_container(self, value: Kept, path: str) -> Saved:
        saved: Saved = {"container": next(name for name, kind in _CONTAINERS.items() if isinstance(value, kind))}
        if isinstance(value, deque):
            saved["maxlen"] = value.maxlen
        if hasattr(value, "_fields"):
            saved |= self._class_of(value, path)
        item_types = set(map(type, value))
        if item_types <= _PLAIN:  # A log of a million numbers must not become a million entries.
            return saved | {"items": {"plain": list(value)}}
        if len(item_types) == 1 and issubclass(item_types.pop(), np.number):
            return saved | {"items": _packed_array(np.array(list(value)))}
        return saved | {"items": self._pack_pairs(enumerate(value), path)}

    def _pack_object(self, value: Kept, path: str) -> Saved:
        is_env = hasattr(value, "step") and hasattr(value, "reset") and hasattr(value, "action_space")
        if is_env or isinstance(value, _STATELESS):
            return self._found_again(value, path)
        if hasattr(value, "load_state_dict") or isinstance(value, _GENERATORS):
            self.in_place[path] = value
            return {"state": Packer(self._owner, self._device).pack(_state_of(value), path)}
        if isinstance(value, enum.Enum):
            return {"member": value.name, **self._class_of(value, path)}
        if inspect.isfunction(value) and is_users(value.__code__.co_filename):
            return self._found_again(value, path) | self.pack_attributes(value, path)
        if _has_plain_attributes(type(value)) and hasattr(value, "__dict__"):
            return self._class_of(value, path) | self.pack_attributes(value, path)
        if callable(value):
            return self._found_again(value, path)
        raise Unsavable(f"{path} holds {quoted(value)}, which no checkpoint can keep")

    def _class_of(self, value: object, path: str) -> Saved:
        """The name by which a resume finds the value's class. Without one, it needs the value from the user's code."""
        name = [type(value).__module__, type(value).__qualname__]
        if _find_class(name, self._owner) is type(value):
            return {"class": name}
        self.in_place[path] = type(value)
        return {}

    def _found_again(self, value: object, path: str) -> Saved:
        self.in_place[path] = value
        return {"attributes": {}}


class Unpacker:
    """The reverse of `Packer`."""

    def __init__(self, owner: object, device: torch.device, skip: Collection[str] = ()) -> None:
        self._owner, self._device, self._skip = owner, device, skip

    def unpack(self, saved: Saved, live: Kept) -> Kept:
        """The saved value. `live` is what the user's code has put in the same place, or None."""
        if "plain" in saved:
            return saved["plain"]
        if "scalar" in saved:
            return saved["scalar"][()]
        if "npy" in saved:
            return np.load(io.BytesIO(saved["npy"].tobytes()), allow_pickle=False)
        if "bytes" in saved:
            return bytes.fromhex(saved["bytes"])
        if "tensor" in saved:
            return self._unpack_tensor(saved, live)
        if "pcg64" in saved:
            generator = live if isinstance(live, np.random.Generator) else np.random.default_rng()
            generator.bit_generator.state = saved["pcg64"]
            return generator
        if "dict" in saved:
            return self._unpack_dict(saved, live)
        if "container" in saved:
            return self._unpack_container(saved, live)
        if "member" in saved:
            return self._class_for(saved, live)[saved["member"]]
        if "class" in saved and type(live) is not self._class_for(saved, live):
            kind = self._class_for(saved, live)
            live = kind() if kind is SimpleNamespace else object.__new__(kind)
        if live is not None and "state" in saved:
            _set_state(live, self.unpack(saved["state"], None))
        elif live is not None:
            attributes = _attributes_of(live)
            for name, item in saved["attributes"].items():
                if name not in self._skip and not name.startswith("__"):
                    _set_attribute(live, name, self.unpack(item, attributes.get(name)))
        return live

    def _unpack_tensor(self, saved: Saved, live: object) -> Tensor:
        """It goes where `setup` put it. If it was made later, it goes to the run's device only if it was there."""
        tensor = torch.tensor(saved["tensor"], dtype=torch.bfloat16 if saved["bfloat16"] else None)
        if isinstance(live, Tensor) and live.requires_grad and live.is_leaf:
            live.detach().copy_(tensor)
            return live
        return tensor.to(live.device if isinstance(live, Tensor) else saved["device"] or self._device)

    def _unpack_dict(self, saved: Saved, live: object) -> dict[object, object]:
        known = copy.copy(live) if isinstance(live, dict) else _DICTS.get(saved.get("dict_kind", ""), dict)()
        result = copy.copy(known)
        result.clear()
        for place in range(len(saved["dict"])):
            pair = saved["dict"][str(place)]
            key = self.unpack(pair["key"], None)
            has_item = key in known or (isinstance(known, defaultdict) and "dict" in pair["item"])
            result[key] = self.unpack(pair["item"], known[key] if has_item else None)
        return result

    def _unpack_container(self, saved: Saved, live: Kept) -> object:
        kind = _CONTAINERS[saved["container"]]
        items = self.unpack(saved["items"], dict(enumerate(live)) if isinstance(live, kind) else None)
        items = items.values() if isinstance(items, dict) else items
        if kind is list and isinstance(live, list):  # In place, since the user's script may hold the same list.
            live[:] = items
            return live
        if "class" in saved or hasattr(live, "_fields"):
            return tuple.__new__(self._class_for(saved, live), items)
        return deque(items, saved["maxlen"]) if kind is deque else kind(items)

    def _class_for(self, saved: Saved, live: object) -> Kept:
        kind = _find_class(saved["class"], self._owner) if "class" in saved else type(live)
        if kind is None:
            raise UserError(f"the checkpoint holds a {quoted(saved['class'][1])}, which the code no longer has")
        return kind


def _packed_array(value: np.ndarray | np.generic) -> Saved:
    if value.dtype.kind in "biuf":
        return {"scalar" if isinstance(value, np.generic) else "plain": np.array(value)}
    file = io.BytesIO()  # Such as the states of games, for which safetensors has no type.
    np.save(file, value, allow_pickle=False)
    return {"npy": np.frombuffer(file.getvalue(), np.uint8)}


def _has_plain_attributes(kind: type) -> bool:
    """Whether the class is the user's, or one that we know. Setting the attributes of any other could break it."""
    module = kind.__module__
    if kind in (Rollout, SimpleNamespace) or module.partition(".")[0] in _KNOWN_LIBRARIES:
        return True
    file = getattr(sys.modules.get(module), "__file__", None)
    return is_users(file) if file else module == "__main__" or module not in sys.modules


def _find_class(full_name: list[str], owner: object) -> type | None:
    """Such a class by its name, from the owner's module or its own. Nothing is imported, and none of it is called."""
    module, name = full_name
    for found in (sys.modules.get(type(owner).__module__), sys.modules.get(module)):
        for part in name.split("."):
            found = getattr(found, "__dict__", {}).get(part)
        if isinstance(found, type) and _has_plain_attributes(found) and not hasattr(found, "__del__"):
            return found
    return None


def _attributes_of(value: object) -> dict[str, object]:
    """An object's attributes, or the variables that a function has closed over."""
    return dict(
        inspect.getclosurevars(value).nonlocals if inspect.isfunction(value) else getattr(value, "__dict__", {})
    )


def _set_attribute(owner: object, name: str, value: object) -> None:
    if not inspect.isfunction(owner):
        vars(owner)[name] = value
    elif name in owner.__code__.co_freevars and owner.__closure__:
        owner.__closure__[owner.__code__.co_freevars.index(name)].cell_contents = value


def _state_of(value: Kept) -> object:
    """Of a module, an optimiser or a random generator."""
    return next(getattr(value, name) for name in ("state_dict", "get_state", "getstate") if hasattr(value, name))()


def _set_state(value: Kept, state: object) -> None:
    setter = next(getattr(value, name) for name in ("load_state_dict", "set_state", "setstate") if hasattr(value, name))
    setter(state.cpu() if isinstance(state, Tensor) else state)
