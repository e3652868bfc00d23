"""A row of float32s ("lanes") that compiled code treats as one number, so that it uses vector instructions.

The two-player solver is made of very short loops over rows of one array. The compiler cannot prove that such rows
never overlap, so left to itself it spends most of its time on checks.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ROWS = types.Array(types.float32, 2, "C")
_CACHE_LINE = 64


def rows_of_lanes(count: int) -> np.ndarray:
    """(count, LANES) zeros, with each row on a cache line of its own."""
    memory = np.zeros((count + 1) * LANES, np.float32)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + count * LANES].reshape(count, LANES)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, rows: Any, index: Any) -> Any:
    first = context.make_array(_ROWS)(context, builder, rows).data
    return builder.gep(builder.bitcast(first, _VECTOR.as_pointer()), [index])


# Each of these gives Numba a signature and a function that emits the instruction. Callers leave `typing` out.
intrinsic: Any = extending.intrinsic


@intrinsic
def load(typing: Any, rows: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, *args), align=4)

    return _LANES(_ROWS, types.intp), emit


@intrinsic
def store(typing: Any, rows: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, *args[:2]), align=4)

    return types.void(_ROWS, types.intp, _LANES), emit


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def scale(typing: Any, value: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, args[1], ir.Constant(ir.IntType(32), lane))
        return builder.fmul(args[0], factors)

    return _LANES(_LANES, types.float32), emit
