"""A row of floats ("lanes") that compiled code treats as one number, so that it uses vector instructions.

The solvers and the graph network are made of very short loops over rows. The compiler cannot prove that such rows
never overlap, so left to itself it spends most of its time on checks.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 32
_CACHE_LINE = 64


def rows_of_lanes(count: int, dtype: type) -> np.ndarray:
    """(count, LANES) zeros, with each row on a cache line of its own."""
    memory: np.ndarray = np.zeros((count + 1) * LANES, dtype)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + count * LANES].reshape(count, LANES)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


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


def _address_of_part(context: Any, builder: Any, signature: Any, args: Any, lanes: _Lanes) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, args[0])
    offset = builder.add(builder.mul(args[1], builder.extract_value(rows.shape, 1)), args[2])
    return builder.bitcast(builder.gep(rows.data, [offset]), context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def load_part(typing: Any, rows: Any, index: Any, start: Any, count: Any) -> Any:
    """`rows[index, start : start + count]` of a contiguous matrix, where `count` is a constant."""
    lanes = _Lanes(rows.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address_of_part(context, builder, signature, args, lanes), align=4)

    return lanes(rows, types.intp, types.intp, count), emit


@intrinsic(prefer_literal=True)
def zeros(typing: Any, like: Any, count: Any) -> Any:
    """So many zeros of an array's type, where `count` is a constant."""
    lanes = _Lanes(like.dtype, count.literal_value)
    return lanes(like, count), lambda context, builder, signature, args: context.get_constant_null(lanes)


@intrinsic
def store_part(typing: Any, rows: Any, index: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address_of_part(context, builder, signature, args, value), align=4)

    return types.void(rows, types.intp, types.intp, value), emit


@intrinsic
def dot(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{left.count}f{left.dtype.bitwidth}"
        total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(number, [number, args[0].type]), name)
        return builder.call(total, [number(0), builder.fmul(*args)], fastmath=("reassoc",))

    return left.dtype(left, left), emit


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
        for lane in range(value.count):
            factors = builder.insert_element(factors, args[1], ir.Constant(ir.IntType(32), lane))
        return builder.fmul(args[0], factors)

    return value(value, value.dtype), emit
