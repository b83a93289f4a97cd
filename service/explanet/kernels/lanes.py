"""Operations on 512 bits at once, for use inside kernels.

They are written as LLVM vectors, which the compiler lowers to whatever registers the machine
has: one with AVX-512, two with AVX2, four with NEON. In memory a vector is one row of a
C-contiguous `uint64[:, WORDS]` array.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

WORDS = 8
LANES = 64 * WORDS

_LLVM_VECTOR = ir.VectorType(ir.IntType(64), WORDS)
_CACHE_LINE = 64


class _VectorType(types.Type):  # type: ignore[misc]
    """Numba's name for a vector held in registers."""


_VECTOR = _VectorType("BitVector512")
_TWO_VECTORS = types.UniTuple(_VECTOR, 2)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


def zero_vectors(count: int) -> NDArray[np.uint64]:
    """Room for `count` vectors, placed so that none straddles two cache lines."""
    words = np.zeros((count + 1) * WORDS, np.uint64)
    skip = -words.ctypes.data % _CACHE_LINE // words.itemsize
    return words[skip : skip + count * WORDS].reshape(count, WORDS)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """An intrinsic: `define` takes the arguments' types and gives a signature and its code."""
    return cast(Callable[..., Any], intrinsic(define))


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _LLVM_VECTOR.as_pointer()), [row])


def _broadcast(builder: Any, word: Any) -> Any:
    vector = ir.Constant(_LLVM_VECTOR, None)
    for position in range(WORDS):
        vector = builder.insert_element(vector, word, ir.IntType(32)(position))
    return vector


@_operation
def zero(_: Any) -> Any:
    """The vector with no bit set."""
    return _VECTOR(), lambda *_: ir.Constant(_LLVM_VECTOR, None)


@_operation
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]` as a vector."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _VECTOR(array, types.intp), emit


@_operation
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """`array[row] = vector`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _VECTOR), emit


@_operation
def add_bits(_: Any, first: Any, second: Any, third: Any) -> Any:
    """A full adder in every lane: the low and the high bit of the sum of three bits."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        a, b, c = arguments
        odd = builder.xor(a, b)
        carry = builder.or_(builder.and_(a, b), builder.and_(odd, c))
        return context.make_tuple(builder, _TWO_VECTORS, [builder.xor(odd, c), carry])

    return _TWO_VECTORS(_VECTOR, _VECTOR, _VECTOR), emit


@_operation
def swap_bits(_: Any, first: Any, second: Any, shift: Any, mask: Any) -> Any:
    """In each word, trade the bits of `first` at `mask << shift` for `second`'s at `mask`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        a, b = arguments[:2]
        by, within = (_broadcast(builder, word) for word in arguments[2:])
        differ = builder.and_(builder.xor(builder.lshr(a, by), b), within)
        swapped = [builder.xor(a, builder.shl(differ, by)), builder.xor(b, differ)]
        return context.make_tuple(builder, _TWO_VECTORS, swapped)

    return _TWO_VECTORS(_VECTOR, _VECTOR, types.uint64, types.uint64), emit


@_operation
def add_at(_: Any, array: Any, place: Any, amounts: Any) -> Any:
    """Add a tuple of amounts to a contiguous array from `place` on, with one load and one store."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        kind = ir.VectorType(context.get_value_type(array.dtype), amounts.count)
        vector = ir.Constant(kind, None)
        for position in range(amounts.count):
            amount = builder.extract_value(arguments[2], position)
            vector = builder.insert_element(vector, amount, ir.IntType(32)(position))
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())
        add = builder.fadd if isinstance(array.dtype, types.Float) else builder.add
        builder.store(add(builder.load(address, align=8), vector), address, align=8)

    return types.void(array, types.intp, types.UniTuple(array.dtype, amounts.count)), emit
