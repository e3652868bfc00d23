"""Nested arrays and plain data in one safetensors file, with a checksum. Reading one runs no code."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from agents.system.files import write_atomically

_KEY = "general-rl"  # The one metadata entry: several would be written in no fixed order.


class Damaged(Exception):
    pass


def write_archive(path: Path, tree: dict[str, Any]) -> None:
    arrays: dict[str, np.ndarray] = {}
    data = _split(tree, "", arrays)
    metadata = json.dumps({"data": data, "sha256": digest_of(data, arrays)})
    write_atomically(path, safetensors.numpy.save(arrays, {_KEY: metadata}))


def read_archive(path: Path) -> dict[str, Any]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
            metadata = (file.metadata() or {}).get(_KEY)
        if metadata is None:  # Weights that a user saved with safetensors itself.
            return arrays
        tree, digest = (json.loads(metadata)[key] for key in ("data", "sha256"))
        if digest != digest_of(tree, arrays):
            raise Damaged("its checksum is wrong")
        for name, values in arrays.items():
            *sections, key = name.split("/")
            node = tree
            for section in sections:
                node = node[section]
            node[key] = values
    except FileNotFoundError:
        raise Damaged("it is missing") from None
    except (OSError, safetensors.SafetensorError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise Damaged("it is cut short or unreadable") from error
    return tree


def _split(tree: dict[str, Any], prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The tree without its arrays, which go into `arrays` under their paths."""
    data = {}
    for key, value in tree.items():
        if isinstance(value, np.ndarray):
            arrays[prefix + key] = np.asarray(value, order="C")
        else:
            data[key] = _split(value, f"{prefix}{key}/", arrays) if isinstance(value, dict) else value
    return data


def digest_of(data: Any, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(data).encode())
    for name, values in sorted(arrays.items()):
        digest.update(f"{name} {values.dtype} {values.shape}".encode())
        digest.update(values.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
