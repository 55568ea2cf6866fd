"""Vectors for kernels: several numbers that one instruction works on.

LLVM's own vectoriser gives up on loops that stop early or call `exp`, so the hot loops spell
their vectors out. The width is fixed, not the CPU's, so results are the same on every CPU.
Operators work lane by lane, and a scalar operand is repeated in every lane. Loads and stores
take a position in a contiguous array, and check no bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# What kernels annotate a vector as.
Lanes = Any


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class _Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.width))


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(first, second, mask)


def _spread(context: Any, builder: Any, value: Any, given: Any, kind: _Vector) -> Any:
    if isinstance(given, _Vector):
        return value
    empty = ir.Constant(context.get_value_type(kind), ir.Undefined)
    lane = context.cast(builder, value, given, kind.dtype)
    first = builder.insert_element(empty, lane, ir.IntType(32)(0))
    return _shuffle(builder, first, empty, [0] * kind.width)


def _llvm(builder: Any, name: str, *values: Any, returns: Any = None) -> Any:
    kind = values[0].type
    lane = getattr(kind, "element", kind).intrinsic_name
    suffix = f"v{kind.count}{lane}" if isinstance(kind, ir.VectorType) else lane
    signature = ir.FunctionType(returns or kind, [value.type for value in values])
    declared = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(declared, values)


def _is_float(value: Any) -> bool:
    return isinstance(value.type.element, ir.DoubleType)


def _lanewise(function: Any, arity: int, emit: Callable[..., Any], gives: Any = None) -> None:
    """Teach Numba `function` on vectors; `gives` is the lanes' type, if not the operands'."""

    def vector_among(given: Any) -> Any:
        return next((kind for kind in given if isinstance(kind, _Vector)), None)

    def result(*given: Any) -> Any:
        kind = vector_among(given)
        return None if kind is None else _Vector(gives or kind.dtype, kind.width)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = vector_among(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, kind) for pair in pairs))

    typers = (lambda a: result(a), lambda a, b: result(a, b), lambda a, b, c: result(a, b, c))
    type_callable(function)(lambda context: typers[arity - 1])
    for scalars in range(arity):
        operands = [types.Number] * scalars + [_Vector] + [types.Any] * (arity - scalars - 1)
        lower_builtin(function, *operands)(lower)


def _function(arity: int, emit: Callable[..., Any], gives: Any = None) -> Callable[..., Lanes]:
    def in_kernels_only(*operands: Lanes) -> Lanes:
        raise TypeError("vectors exist only inside kernels")

    _lanewise(in_kernels_only, arity, emit, gives)
    return in_kernels_only


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, f"f{name}" if _is_float(a) else name)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    # As for scalars, only != holds for NaN.
    test = "fcmp_unordered" if sign == "!=" else "fcmp_ordered"
    return lambda builder, a, b: getattr(builder, test if _is_float(a) else "icmp_signed")(
        sign, a, b
    )


def _magnitude(builder: Any, a: Any) -> Any:
    return (
        _llvm(builder, "fabs", a) if _is_float(a) else _llvm(builder, "abs", a, cgutils.false_bit)
    )


def _as(lane: Any, conversion: str) -> Callable[..., Any]:
    return lambda builder, a: getattr(builder, conversion)(a, ir.VectorType(lane, a.type.count))


for _name in ("add", "sub", "mul"):
    _lanewise(getattr(operator, _name), 2, _arithmetic(_name))
    _lanewise(getattr(operator, f"i{_name}"), 2, _arithmetic(_name))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _lanewise(getattr(operator, _name), 2, _comparison(_sign), types.boolean)
_lanewise(operator.truediv, 2, ir.IRBuilder.fdiv)
_lanewise(operator.and_, 2, ir.IRBuilder.and_)
_lanewise(operator.or_, 2, ir.IRBuilder.or_)
_lanewise(operator.xor, 2, ir.IRBuilder.xor)
_lanewise(operator.lshift, 2, ir.IRBuilder.shl)
_lanewise(operator.rshift, 2, ir.IRBuilder.lshr)
_lanewise(operator.neg, 1, ir.IRBuilder.fneg)
_lanewise(abs, 1, _magnitude)

# Both give the second operand where either is NaN, as the CPU's instructions do.
smaller = _function(2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _function(2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# a * b + c, rounded once.
fma = _function(3, lambda builder, a, b, c: _llvm(builder, "fma", a, b, c))
sqrt = _function(1, lambda builder, a: _llvm(builder, "sqrt", a))
floor = _function(1, lambda builder, a: _llvm(builder, "floor", a))
bits = _function(1, _as(ir.IntType(64), "bitcast"), types.int64)
from_bits = _function(1, _as(ir.DoubleType(), "bitcast"), types.float64)
to_int32 = _function(1, _as(ir.IntType(32), "fptosi"), types.int32)
to_float = _function(1, _as(ir.DoubleType(), "sitofp"), types.float64)
# 1 where a comparison holds, else 0.
ones = _function(1, _as(ir.IntType(64), "zext"), types.int64)


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: _Vector) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    position = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), context.get_value_type(kind).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, position: Any, width: Any) -> Any:
    """Return `width` consecutive elements; the width must be a constant."""
    if not isinstance(width, types.IntegerLiteral) or array.layout != "C":
        return None
    kind = _Vector(array.dtype, width.literal_value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, kind), align=1)

    return kind(array, position, width), lower


@intrinsic
def store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    """Write a vector over consecutive elements."""
    if array.dtype != vector.dtype or array.layout != "C":
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)

    return types.none(array, position, vector), lower


@intrinsic(prefer_literal=True)
def full(typing: Any, value: Any, width: Any) -> Any:
    """Return `value` in each of `width` lanes; the width must be a constant."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = _Vector(types.unliteral(value), width.literal_value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], value, kind)

    return kind(value, width), lower


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane. The last operand is a vector."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _spread(context, builder, values[1], chosen, otherwise)
        return builder.select(values[0], first, values[2])

    return otherwise(mask, chosen, otherwise), lower


@intrinsic
def lane(typing: Any, vector: Any, position: Any) -> Any:
    """Return one lane."""
    return vector.dtype(vector, position), lambda _, builder, __, v: builder.extract_element(*v)


@intrinsic
def flags(typing: Any, mask: Any) -> Any:
    """Return a comparison as an integer with a bit for each lane: 0 if it holds nowhere."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), lower


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    """Return the number of set bits."""
    return word(word), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a word that isn't 0."""
    return word(word), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def maxima(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return the largest lane of each of four vectors of four, as one vector."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def fold(first: Any, second: Any, left: list[int], right: list[int]) -> Any:
            x, y = (_shuffle(builder, first, second, lanes) for lanes in (left, right))
            return builder.select(builder.fcmp_ordered(">", x, y), x, y)

        ab, cd = (fold(values[i], values[i + 1], [0, 4, 2, 6], [1, 5, 3, 7]) for i in (0, 2))
        return fold(ab, cd, [0, 1, 4, 5], [2, 3, 6, 7])

    return a(a, b, c, d), lower


# With Numba turned off, NumPy stands in for the operations that the KNN kernels use.
if numba.config.DISABLE_JIT:
    globals().update(
        flags=lambda mask: int(np.packbits(mask, bitorder="little")[0]),
        full=lambda value, width: np.full(width, value),
        lane=lambda vector, place: vector[place],
        larger=np.maximum,
        load=lambda array, start, width: array.ravel()[start : start + width].copy(),
        lowest_bit=lambda word: (word & -word).bit_length() - 1,
        smaller=np.minimum,
        store=lambda array, start, vector: array.put(range(start, start + len(vector)), vector),
        where=np.where,
    )
