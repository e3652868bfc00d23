"""Arithmetic for arrays of float32 and of bfloat16: their products, and what compiles to vector instructions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import extending, types

from general_env.compiling import compiled_unchecked

FORBIDDEN = -1e8  # The output of an illegal action. Minus infinity would breed NaN.

F: Any = np.float32  # A plain Python constant would turn a whole loop into float64.
_U: Any = np.uint32
BFLOAT16 = np.uint16  # NumPy has no such type, so an array holds each float's top half as a whole number.


def rounded(array: np.ndarray, to_bfloat16: bool) -> np.ndarray:
    if not to_bfloat16:
        return array
    import torch  # Only for bfloat16, so that a stored agent plays without it.

    return torch.from_numpy(array).bfloat16().view(torch.uint16).numpy()


def product(left: np.ndarray, right: np.ndarray, *, widened: bool = False) -> np.ndarray:
    """The matrix product, in the factors' type or `widened` to float32."""
    if left.dtype != BFLOAT16:
        return left @ right
    import torch

    result = torch.from_numpy(left).view(torch.bfloat16) @ torch.from_numpy(right).view(torch.bfloat16)
    return (result.float() if widened else result.view(torch.uint16)).numpy()


def get(row: np.ndarray, index: int) -> float:
    """An entry as a float32."""
    raise NotImplementedError  # Numba compiles `_get` in its place.


def put(row: np.ndarray, index: int, value: float) -> None:
    """Store a float32 in a row, as `get` reads it."""
    raise NotImplementedError


@extending.overload(get, jit_options={"forceinline": True})
def _get(row: np.ndarray, index: int) -> Callable[..., float]:
    def of_float32(row: np.ndarray, index: int) -> float:
        return row[index]

    def of_bfloat16(row: np.ndarray, index: int) -> float:
        return _U(_U(row[index]) << _U(16)).view(np.float32)

    return of_float32 if row.dtype == types.float32 else of_bfloat16


@extending.overload(put, jit_options={"forceinline": True})
def _put(row: np.ndarray, index: int, value: float) -> Callable[..., None]:
    def of_float32(row: np.ndarray, index: int, value: float) -> None:
        row[index] = value

    def of_bfloat16(row: np.ndarray, index: int, value: float) -> None:
        row[index] = _U(F(value).view(np.uint32) + _U(0x8000)) >> _U(16)

    return of_float32 if row.dtype == types.float32 else of_bfloat16


@compiled_unchecked
def exp(x: float) -> float:
    """e to the x within one part in 100,000, for x from -80 to 80. The library's own does not vectorise."""
    power = min(max(x, F(-80)), F(80)) * F(1.442695041)
    whole = np.floor(power + F(0.5))
    r = power - whole
    rest = F(1) + r * (
        F(0.693147) + r * (F(0.24022242) + r * (F(0.05550733) + r * (F(0.00967151) + r * F(0.00132647))))
    )
    return rest * np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)
