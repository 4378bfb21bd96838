"""Arithmetic on eight neighbouring quadrature points at once.

A posterior spans two or three such blocks, which is too short for the compiler to vectorise a loop by itself.
LLVM lowers these vectors to whatever width the processor has.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _BlockType(types.Type):
    pass


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block_type: Any) -> None:
        super().__init__(manager, block_type, _VECTOR)


_BLOCK = _BlockType("Block")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def _load(_typing: Any, array: Any, _position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _BLOCK(array, types.intp), emit


@intrinsic
def _store(_typing: Any, array: Any, _position: Any, _block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _BLOCK), emit


@intrinsic
def _add(_typing: Any, _left: Any, _right: Any) -> Any:
    return _BLOCK(_BLOCK, _BLOCK), lambda _context, builder, _signature, blocks: builder.fadd(*blocks)


@kernel(inline="always")
def sum_rows(table: Floats, first_row: int, rows: Integers, point: int, total: Floats) -> None:
    """Set one block of `total` to the sum of that block in `first_row` and all `rows` of the table."""
    width, count = table.shape[1], len(rows)
    even, odd = _load(table, first_row * width + point), _load(table, rows[count - 1] * width + point)
    for pair in range((count - 1) // 2):
        even = _add(even, _load(table, rows[2 * pair] * width + point))
        odd = _add(odd, _load(table, rows[2 * pair + 1] * width + point))
    if count % 2 == 0:
        even = _add(even, _load(table, rows[count - 2] * width + point))
    _store(total, point, _add(even, odd))


@kernel(inline="always")
def add_to_rows(table: Floats, first_row: int, rows: Integers, point: int, weights: Floats) -> None:
    """Add one block of `weights` to that block in `first_row` and all `rows` of the table."""
    width, block = table.shape[1], _load(weights, point)
    _store(table, first_row * width + point, _add(_load(table, first_row * width + point), block))
    for index in range(len(rows)):
        position = rows[index] * width + point
        _store(table, position, _add(_load(table, position), block))


def aligned_zeros(*shape: int) -> Floats:
    """Zeros whose blocks each fill one cache line instead of straddling two."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES)
    skip = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[skip : skip + size].reshape(shape)
