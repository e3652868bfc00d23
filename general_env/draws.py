"""Draws from a NumPy generator inside compiled code, which continue its stream just as NumPy's own would.

Numba is slow to take a `Generator` as an argument. So compiled code gets a `Source`: the address of the generator's
`bitgen_t`, which is NumPy's interface for C. The generator must outlive the call.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types

from general_env.compiling import compiled

Source = Any

_NEXT_UINT32, _NEXT_RAW = 2, 4  # The places of these functions in `bitgen_t`, whose first field is their argument.
_LOW_HALF = np.uint64(2**32 - 1)


def source_of(rng: np.random.Generator) -> Source:
    return rng if numba.config.DISABLE_JIT else rng.bit_generator.ctypes.bit_generator.value  # type: ignore[attr-defined]


def raw_bits(source: Source) -> np.uint64:
    """As `bit_generator.random_raw()`."""
    return np.uint64(source.bit_generator.random_raw())


def _next_uint32(source: Source) -> np.uint64:
    return np.uint64(source.integers(2**32, dtype=np.uint32))


@compiled
def integer_below(source: Source, count: int) -> int:
    """As `Generator.integers(count)`, by Lemire's method. `count` is from 1 to 2**32 - 1."""
    if count == 1:
        return 0
    scale = np.uint64(count)
    scaled = _next_uint32(source) * scale
    if scaled & _LOW_HALF < scale:
        while scaled & _LOW_HALF < np.uint64((2**32 - count) % count):
            scaled = _next_uint32(source) * scale
    return int(np.int64(scaled >> np.uint64(32)))


def _compile_as_call(function: Any, place: int, bits: int) -> None:
    """In compiled code, `function` calls the one at that place of the `bitgen_t`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        fields = builder.inttoptr(arguments[0], pointer.as_pointer())
        state, callee = (builder.load(builder.gep(fields, [ir.IntType(32)(field)])) for field in (0, place))
        kind = ir.FunctionType(ir.IntType(bits), [pointer]).as_pointer()
        return builder.zext(builder.call(builder.bitcast(callee, kind), [state]), ir.IntType(64))

    extending.type_callable(function)(lambda context: lambda source: types.uint64)
    extending.lower_builtin(function, types.Integer)(emit)


_compile_as_call(raw_bits, _NEXT_RAW, 64)
_compile_as_call(_next_uint32, _NEXT_UINT32, 32)
