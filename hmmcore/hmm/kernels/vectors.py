"""One value per state, held in a SIMD register.

The recursions are chains of tiny matrix products, which LLVM will not vectorise by itself. So the states are padded to
one of a few widths, and a kernel learns the width at compile time from the length of a tuple, `lanes`. Inside kernels,
vectors add, subtract and multiply with each other and with numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hmmcore.compiled import intrinsic

WIDTHS = (2, 4, 6, 8, 20)
Lanes = tuple[int, ...]
Operation = Callable[[Any, Any, Any], Any]


def width_for(n_states: int) -> int:
    return next(width for width in WIDTHS if width >= n_states)


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Vector({width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.width))


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


def _subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b, flags=["contract"])


def _multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _in_pairs(builder: Any, operation: Operation, terms: list[Any]) -> Any:
    """Reduce as a balanced tree, whose latency is logarithmic."""
    if len(terms) == 1:
        return terms[0]
    halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
    return operation(builder, *(_in_pairs(builder, operation, half) for half in halves))


def _entries(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_element(vector, cgutils.int32_t(lane)) for lane in range(vector.type.count)]


def _repeated(builder: Any, number: Any, width: int) -> Any:
    vector = builder.insert_element(ir.VectorType(number.type, width)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, width)(None))


def _address(context: Any, builder: Any, kind: Any, matrix: Any, index: Any, width: int) -> Any:
    data = context.make_array(kind)(context, builder, matrix).data
    start = builder.gep(data, [builder.mul(index, index.type(width))])
    return builder.bitcast(start, ir.VectorType(context.get_data_type(kind.dtype), width).as_pointer())


def _rows(context: Any, builder: Any, kind: Any, matrix: Any, width: int) -> list[Any]:
    addresses = (_address(context, builder, kind, matrix, cgutils.intp_t(index), width) for index in range(width))
    return [builder.load(address, align=8) for address in addresses]


def _by_row(builder: Any, operation: Operation, vector: Any, rows: list[Any]) -> list[Any]:
    """operation(vector[i], rows[i]), for each i."""
    wide = (_repeated(builder, entry, len(rows)) for entry in _entries(builder, vector))
    return [operation(builder, entry, each) for entry, each in zip(wide, rows)]


@intrinsic
def row(_: Any, matrix: Any, index: Any, lanes: Any) -> Any:
    """matrix[index], for a contiguous matrix as wide as `lanes`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, matrix, args[0], args[1], len(lanes)), align=8)

    return Vector(len(lanes))(matrix, types.intp, lanes), build


@intrinsic
def put(_: Any, matrix: Any, index: Any, vector: Any) -> Any:
    """matrix[index] = vector."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, matrix, args[0], args[1], vector.width), align=8)

    return types.none(matrix, types.intp, vector), build


@intrinsic
def filled(_: Any, number: Any, lanes: Any) -> Any:
    return Vector(len(lanes))(types.float64, lanes), lambda _, builder, __, args: _repeated(
        builder, args[0], len(lanes)
    )


@intrinsic
def shifted_into_exponent(_: Any, number: Any) -> Any:
    """The float whose exponent field is the low bits of this one."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        whole = ir.IntType(64)
        return builder.bitcast(builder.shl(builder.bitcast(args[0], whole), whole(52)), args[0].type)

    return types.float64(types.float64), build


@intrinsic
def add_outer(_: Any, matrix: Any, left: Any, index: Any, right: Any) -> Any:
    """matrix[i] += left[index, i] · right, for every i. As a plain loop it is several times slower at 20 states."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        factors = _address(context, builder, left, args[1], args[2], right.width)
        factors = builder.bitcast(factors, ir.DoubleType().as_pointer())
        for lane in map(cgutils.intp_t, range(right.width)):
            address = _address(context, builder, matrix, args[0], lane, right.width)
            factor = _repeated(builder, builder.load(builder.gep(factors, [lane])), right.width)
            term = _multiply(builder, factor, args[3])
            builder.store(_add(builder, builder.load(address, align=8), term), address, align=8)

    return types.none(matrix, left, types.intp, right), build


@intrinsic
def times_matrix(_: Any, vector: Any, weights: Any, matrix: Any) -> Any:
    """Σ_i vector[i] · weights[i] · matrix[i].

    A recursion waits only for `vector`, so with few states it pays to weight the matrix in the meantime.
    """

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        factors, rows = args[0], _rows(context, builder, matrix, args[2], vector.width)
        if vector.width <= 4:
            rows = _by_row(builder, _multiply, args[1], rows)
        else:
            factors = _multiply(builder, factors, args[1])
        return _in_pairs(builder, _add, _by_row(builder, _multiply, factors, rows))

    return vector(vector, weights, matrix), build


@intrinsic
def max_plus_matrix(_: Any, vector: Any, matrix: Any, winners: Any, index: Any) -> Any:
    """max_i vector[i] + matrix[i]. The first i that reaches each maximum goes into the bytes of winners[index]."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        terms = _by_row(builder, _add, args[0], _rows(context, builder, matrix, args[1], vector.width))
        top, as_bytes = _in_pairs(builder, _larger, terms), ir.VectorType(cgutils.int8_t, vector.width)
        first = as_bytes(0)
        for i in reversed(range(vector.width)):
            first = builder.select(builder.fcmp_ordered("==", terms[i], top), as_bytes(i), first)
        builder.store(first, _address(context, builder, winners, args[2], args[3], vector.width), align=1)
        return top

    return vector(vector, matrix, winners, types.intp), build


def _widened(a: Any, b: Any) -> Vector | None:
    """The type of a result, if one side is a vector and the other is its like or a float."""
    vector = a if isinstance(a, Vector) else b
    return vector if isinstance(vector, Vector) and {a, b} <= {vector, types.float64} else None


def _entrywise(operation: Operation) -> Any:
    def build(_: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = signature.return_type.width
        wide = (arg if isinstance(arg.type, ir.VectorType) else _repeated(builder, arg, width) for arg in args)
        return operation(builder, *wide)

    return build


@intrinsic
def maximum(_: Any, vector: Any, number: Any) -> Any:
    return vector(vector, types.float64), _entrywise(_larger)


def _reduction(operation: Operation) -> Any:
    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        return types.float64(vector), lambda _, builder, __, args: _in_pairs(
            builder, operation, _entries(builder, args[0])
        )

    return reduce


def _teach(symbol: Any, operation: Operation) -> None:
    type_callable(symbol)(lambda _: _widened)
    for sides in (Vector, Vector), (Vector, types.Float), (types.Float, Vector):
        lower_builtin(symbol, *sides)(_entrywise(operation))


_teach(operator.add, _add)
_teach(operator.sub, _subtract)
_teach(operator.mul, _multiply)
total = _reduction(_add)
largest = _reduction(_larger)
