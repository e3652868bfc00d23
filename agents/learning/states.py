"""What a checkpoint keeps of the attributes of an algorithm, a wrapper or a callback."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor, nn

from agents.learning.packing import Packer, Saved, Unpacker, Unsavable
from agents.system.console import notice_once
from general_env.errors import UserError

_CPU = torch.device("cpu")


class WholeState:
    """All of an algorithm's attributes but those in `skip`. Make it right after `setup`."""

    def __init__(self, owner: object, device: torch.device, skip: Collection[str]) -> None:
        self._owner, self._device, self._skip = owner, device, skip
        _, self._made_in_setup = self._pack()
        self.modules = {path: part for path, part in self._made_in_setup.items() if isinstance(part, nn.Module)}

    def save(self) -> Saved:
        """Raises `Unsavable` if a resumed run could not have it all again."""
        saved, in_place = self._pack()
        for path in _made_later(in_place, self._made_in_setup):
            raise Unsavable(f"the algorithm must make {path} in setup, or a resumed run could not have it")
        return saved

    def restore(self, saved: Saved) -> None:
        if "unsaved" in saved:
            raise UserError(f"this run cannot be resumed, since {saved['unsaved']}. init_from can take its weights")
        vars(self._owner).update(Unpacker(self._owner, self._device).unpack(saved, self._attributes()))

    def _pack(self) -> tuple[Saved, dict[str, object]]:
        packer = Packer(self._owner, self._device)
        return packer.pack(self._attributes(), "self"), packer.in_place

    def _attributes(self) -> dict[str, object]:
        return {name: value for name, value in vars(self._owner).items() if name not in self._skip}


class ChangedState:
    """Those of a wrapper's or a callback's attributes that have changed since this was made, but for any in `skip`.

    The others are its settings and its tools, which a resumed run takes from the object that it is given.
    """

    def __init__(self, owner: object, skip: Collection[str]) -> None:
        self._owner, self._skip = owner, skip
        self._at_start, self._made_at_start, _ = self._pack()

    def save(self) -> Saved:
        saved, in_place, left_out = self._pack()
        lost = [*left_out, *_made_later(in_place, self._made_at_start)]
        return _without_unchanged(saved, self._at_start) | {"lost": lost}

    def restore(self, saved: Saved) -> None:
        if not saved:
            return
        Unpacker(self._owner, _CPU, self._skip).unpack(saved, self._owner)
        for name in saved["attributes"]:  # They are state, even if this object had the same values already.
            self._at_start["attributes"].pop(name, None)
        for path in saved["lost"]:
            notice_once(f"{path} starts afresh, since a checkpoint cannot keep it.")

    def _pack(self) -> tuple[Saved, dict[str, object], list[str]]:
        packer = Packer(self._owner, _CPU, self._skip, lenient=True)
        return packer.pack_attributes(self._owner, type(self._owner).__name__), packer.in_place, packer.left_out


def _made_later(now: dict[str, object], at_start: dict[str, object]) -> list[str]:
    """The paths at which a resume would not find what it needs. One module may replace another, as it is filled."""

    def is_as_at_start(path: str) -> bool:
        is_filled = isinstance(now[path], Tensor) or hasattr(now[path], "load_state_dict")
        return path in at_start and (is_filled or now[path] == at_start[path])

    return sorted(path for path in now if not is_as_at_start(path))


def _without_unchanged(now: Saved, before: object) -> Saved:
    """`now`, without those attributes, at any depth, that are as they were `before`."""
    earlier = before if isinstance(before, dict) else {}
    if "attributes" in now:
        old = earlier.get("attributes", {})
        changed = {name: item for name, item in now["attributes"].items() if not _equal(item, old.get(name))}
        return now | {"attributes": {name: _without_unchanged(item, old.get(name)) for name, item in changed.items()}}
    return {
        key: _without_unchanged(item, earlier.get(key)) if isinstance(item, dict) else item for key, item in now.items()
    }


def _equal(one: object, other: object) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_equal(one[key], other[key]) for key in one)
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)  # type: ignore[arg-type]
    return one == other
