"""Arithmetic on single floats that compiles to vector instructions, for arrays of float32 and of bfloat16."""

from typing import Any

import numpy as np
from numba import extending, types

from general_env.compiling import compiled_unchecked

F: Any = np.float32  # A plain Python constant would turn a whole loop into float64.
_U: Any = np.uint32


def get(row: np.ndarray, index: int) -> Any:
    """An entry as a float32. NumPy has no bfloat16, so such a row holds each float's top half as a whole number."""


def put(row: np.ndarray, index: int, value: float) -> None:
    """The reverse of `get`."""


@extending.overload(get, jit_options={"forceinline": True})
def _get(row: Any, index: Any) -> Any:
    def whole(row: Any, index: Any) -> Any:
        return row[index]

    def top_half(row: Any, index: Any) -> Any:
        return _U(_U(row[index]) << _U(16)).view(np.float32)

    return whole if row.dtype == types.float32 else top_half


@extending.overload(put, jit_options={"forceinline": True})
def _put(row: Any, index: Any, value: Any) -> Any:
    def whole(row: Any, index: Any, value: Any) -> Any:
        row[index] = value

    def top_half(row: Any, index: Any, value: Any) -> Any:
        row[index] = _U(F(value).view(np.uint32) + _U(0x8000)) >> _U(16)

    return whole if row.dtype == types.float32 else top_half


@compiled_unchecked
def exp(x: Any) -> Any:
    """e to the x within one part in 100,000, for x from -80 to 80. The library's own does not vectorise."""
    power = min(max(x, F(-80)), F(80)) * F(1.442695041)
    whole = np.floor(power + F(0.5))
    r = power - whole
    rest = F(1) + r * (
        F(0.693147) + r * (F(0.24022242) + r * (F(0.05550733) + r * (F(0.00967151) + r * F(0.00132647))))
    )
    return rest * np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)
