"""A vector of `WIDTH` floats as a numba value, which LLVM keeps in whatever vector registers the processor has.

Every operation rounds as IEEE 754 says, and `total` adds in a fixed order, so all machines get the same digits.
These functions exist only inside numba's compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any, Final

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH: Final = 64
LANES: Final = 64
"""How many floats one word of `positive_bits` stands for."""

_FLOATS: Final = ir.VectorType(ir.FloatType(), WIDTH)
_ZEROS: Final = ir.Constant(_FLOATS, None)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR: Final = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Declare an intrinsic, from a function that emits its instructions. A parameter of None takes any type."""

    def declare(emit: Callable[..., Any]) -> Any:
        def resolve(*given: Any) -> Any:
            signature = result(*[parameter or kind for parameter, kind in zip(parameters, given, strict=True)])
            return signature, lambda context, builder, _, values: emit(context, builder, given, *values)

        typers = {  # numba counts the typer's parameters
            1: lambda _, a: resolve(a),
            2: lambda _, a, b: resolve(a, b),
            3: lambda _, a, b, c: resolve(a, b, c),
        }
        return intrinsic(typers[len(parameters)])

    return declare


def _row_pointer(context: Any, builder: Any, kind: Any, matrix: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, matrix).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [row])


def _shuffle(builder: Any, vector: Any, positions: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), list(positions))
    return builder.shuffle_vector(vector, vector, mask)


@_instruction(_VECTOR, None, types.int64)
def load(context: Any, builder: Any, kinds: Any, matrix: Any, row: Any) -> Any:
    """`load(matrix, row)` returns a row of a contiguous float32 array that is `WIDTH` wide."""
    return builder.load(_row_pointer(context, builder, kinds[0], matrix, row), align=4)


@_instruction(types.none, None, types.int64, _VECTOR)
def store(context: Any, builder: Any, kinds: Any, matrix: Any, row: Any, vector: Any) -> Any:
    builder.store(vector, _row_pointer(context, builder, kinds[0], matrix, row), align=4)
    return context.get_dummy_value()


@_instruction(_VECTOR, types.float32)
def filled(context: Any, builder: Any, kinds: Any, number: Any) -> Any:
    """`filled(number)` returns a vector that holds the number throughout."""
    return _shuffle(builder, builder.insert_element(_ZEROS, number, ir.IntType(32)(0)), [0] * WIDTH)


@_instruction(_VECTOR, _VECTOR, _VECTOR)
def where_positive(context: Any, builder: Any, kinds: Any, test: Any, vector: Any) -> Any:
    """`where_positive(test, vector)` returns the vector, with 0 wherever `test` is not above 0."""
    return builder.select(builder.fcmp_ordered(">", test, _ZEROS), vector, _ZEROS)


@_instruction(types.float32, _VECTOR)
def total(context: Any, builder: Any, kinds: Any, vector: Any) -> Any:
    """`total(vector)` adds one half to the other until a single number is left."""
    half = WIDTH
    while half := half // 2:
        vector = builder.fadd(_shuffle(builder, vector, range(half)), _shuffle(builder, vector, range(half, 2 * half)))
    return builder.extract_element(vector, ir.IntType(32)(0))


@_instruction(types.uint64, None, types.int64)
def positive_bits(context: Any, builder: Any, kinds: Any, matrix: Any, word: Any) -> Any:
    """`positive_bits(matrix, word)` tells which of the `LANES` floats from `LANES * word` on are above 0."""
    lanes = ir.VectorType(ir.FloatType(), LANES)
    data = context.make_array(kinds[0])(context, builder, matrix).data
    floats = builder.load(builder.gep(builder.bitcast(data, lanes.as_pointer()), [word]), align=4)
    return builder.bitcast(builder.fcmp_ordered(">", floats, ir.Constant(lanes, None)), ir.IntType(LANES))


@_instruction(types.int64, types.uint64)
def lowest_bit(context: Any, builder: Any, kinds: Any, bits: Any) -> Any:
    """`lowest_bit(bits)` returns the position of the lowest bit that is set. There must be one."""
    return builder.cttz(bits, ir.IntType(1)(1))


@_instruction(types.voidptr, types.int64)
def pointer_to(context: Any, builder: Any, kinds: Any, address: Any) -> Any:
    return builder.inttoptr(address, context.get_value_type(types.voidptr))


@_instruction(types.uint32, types.float32)
def bits_of(context: Any, builder: Any, kinds: Any, number: Any) -> Any:
    return builder.bitcast(number, ir.IntType(32))


@_instruction(types.float32, types.uint32)
def float_of(context: Any, builder: Any, kinds: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.FloatType())


def _define_operator(symbol: Any, instruction: str) -> None:
    """Define an operator on two vectors, and on a vector and a number."""
    apply = _instruction(_VECTOR, _VECTOR, _VECTOR)(lambda _, builder, kinds, a, b: getattr(builder, instruction)(a, b))

    def resolve(left: Any, right: Any) -> Any:
        if left != _VECTOR:
            return None
        return (
            (lambda left, right: apply(left, right))
            if right == _VECTOR
            else lambda left, right: apply(left, filled(right))
        )

    resolve.__annotations__ = {}  # numba compares the signature with those of the lambdas
    overload(symbol)(resolve)


for _symbol, _name in {operator.add: "fadd", operator.iadd: "fadd", operator.sub: "fsub", operator.mul: "fmul"}.items():
    _define_operator(_symbol, _name)
