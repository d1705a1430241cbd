"""Arithmetic on `WIDTH` integers at once, in the processor's vector registers.

Each function is NumPy when Python calls it, and a vector instruction or two in a kernel. Numba's
own vectoriser keeps such short loops in memory, and tests at every row whether they overlap.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 32


def load(table: np.ndarray, row: int) -> np.ndarray:
    """`table` is (n, `WIDTH`), in C order."""
    return table[row].copy()


def store(table: np.ndarray, row: int, lanes: np.ndarray) -> None:
    table[row] = lanes


def spread(table: np.ndarray, value: int) -> np.ndarray:
    """The value in every lane, with the table's type."""
    return np.full(WIDTH, value, table.dtype)


def masked(lanes: np.ndarray, bits: int) -> np.ndarray:
    """0 in each lane whose bit is not set."""
    return np.where(int(bits) >> np.arange(WIDTH) & 1, lanes, 0)


def if_above(one: np.ndarray, other: np.ndarray, then: np.ndarray, otherwise: np.ndarray) -> Any:
    return np.where(one > other, then, otherwise)


def larger(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.maximum(one, other)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


def _vector(of: Any) -> Any:
    return ir.VectorType(ir.IntType(of.dtype.bitwidth), WIDTH)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes))


def _compiles(function: Any, *kinds: Any) -> Callable[[Any], None]:
    """Give a function its machine code. Its lanes have the type of its first argument."""

    def result(*given: Any) -> Any:
        if all(map(isinstance, given, kinds)):
            return types.none if function is store else _Lanes(given[0].dtype)
        return None

    typers = {
        2: lambda a, b: result(a, b),
        3: lambda a, b, c: result(a, b, c),
        4: lambda a, b, c, d: result(a, b, c, d),
    }
    type_callable(function)(lambda context: typers[len(kinds)])
    return lower_builtin(function, *kinds)


def _address(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    table, row = signature.args[:2]
    data = context.make_array(table)(context, builder, given[0]).data
    first = builder.mul(context.cast(builder, given[1], row, types.int64), ir.IntType(64)(WIDTH))
    return builder.bitcast(builder.gep(data, [first]), _vector(table).as_pointer())


@_compiles(load, types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    address = _address(context, builder, signature, given)
    if getattr(address.type, "is_opaque", False):  # Older llvmlite has no such pointer, or `typ`.
        return builder.load(address, typ=_vector(signature.args[0]), align=4)
    return builder.load(address, align=4)


@_compiles(store, types.Array, types.Integer, _Lanes)
def _store(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    builder.store(given[2], _address(context, builder, signature, given), align=4)
    return context.get_dummy_value()


def _repeated(builder: Any, value: Any) -> Any:
    empty, index = ir.VectorType(value.type, WIDTH)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, index(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(index, WIDTH)(None))


@_compiles(spread, types.Array, types.Integer)
def _spread(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    table, value = signature.args
    return _repeated(builder, context.cast(builder, given[1], value, table.dtype))


@_compiles(masked, _Lanes, types.Integer)
def _masked(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    bits = _repeated(builder, context.cast(builder, given[1], signature.args[1], types.uint32))
    own = builder.and_(bits, bits.type([1 << lane for lane in range(WIDTH)]))
    is_set = builder.icmp_unsigned("!=", own, bits.type(None))
    return builder.select(is_set, given[0], given[0].type(None))


@_compiles(if_above, _Lanes, _Lanes, _Lanes, _Lanes)
def _if_above(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.select(builder.icmp_signed(">", *given[:2]), *given[2:])


@_compiles(larger, _Lanes, _Lanes)
def _larger(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.select(builder.icmp_signed(">", *given), *given)


@_compiles(operator.add, _Lanes, _Lanes)
def _add(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.add(*given)


@_compiles(operator.sub, _Lanes, _Lanes)
def _subtract(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.sub(*given)
