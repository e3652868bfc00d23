"""A row of floats ("lanes") that compiled code treats as one number, so that it uses vector instructions.

The solvers are made of very short loops over rows of one array. The compiler cannot prove that such rows
never overlap, so left to itself it spends most of its time on checks.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

LANES = 32
_CACHE_LINE = 64


def rows_of_lanes(count: int, dtype: type) -> np.ndarray:
    """(count, LANES) zeros, with each row on a cache line of its own."""
    memory: np.ndarray = np.zeros((count + 1) * LANES, dtype)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + count * LANES].reshape(count, LANES)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    rows = signature.args[0]
    first = context.make_array(rows)(context, builder, args[0]).data
    return builder.gep(builder.bitcast(first, context.get_value_type(_Lanes(rows.dtype)).as_pointer()), [args[1]])


# Each of these gives Numba a signature and a function that emits the instruction. Callers leave `typing` out.
intrinsic: Any = extending.intrinsic


@intrinsic
def load(typing: Any, rows: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _Lanes(rows.dtype)(rows, types.intp), emit


@intrinsic
def store(typing: Any, rows: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(rows, types.intp, _Lanes(rows.dtype)), emit


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return left(left, left), emit


@intrinsic
def scale(typing: Any, value: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors = ir.Constant(args[0].type, None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, args[1], ir.Constant(ir.IntType(32), lane))
        return builder.fmul(args[0], factors)

    return value(value, value.dtype), emit
