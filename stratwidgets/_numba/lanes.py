"""Eight numbers at a time, inside kernels.

numba vectorises only long loops, and the loops over a small annulus are short. These values
are LLVM's own vectors, which it fits to any processor. They take `+ - * / & | ^`, with lanes or a
number on the right, and `<=` gives one bit a lane. Nothing here checks an array's bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
#: Whether lanes fill one register, of 32. Elsewhere they take several, and fewer can be held.
FIT_A_REGISTER = "+avx512f" in (
    get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
)
_FLAGS = ir.IntType(LANES)
_WORDS, _INTEGERS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (64, 32))
_COUNTING = _WORDS(list(range(LANES)))
_BIAS = 1023  # Of a float's exponent.


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _repeat(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    one = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _call(builder: Any, name: str, result: Any, element: Any, arguments: Any, end: str = "") -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{LANES}{element.intrinsic_name}{end}"
    return builder.call(get_or_insert_function(builder.module, kind, full_name), arguments)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(first, context.get_value_type(_Lanes(array_type.dtype)).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Eight entries of a C-ordered array, from this flat index on."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return _Lanes(array.dtype)(array, types.intp), build


@intrinsic
def load_some(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`load`, but zeros take the place of all entries after the first `count`."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values[:2])
        vector = address.type.pointee
        wanted = builder.icmp_signed("<", _COUNTING, _repeat(builder, values[2]))
        arguments = [address, ir.IntType(32)(array.dtype.bitwidth // 8), wanted, vector(None)]
        return _call(builder, "masked.load", vector, vector.element, arguments, ".p0")

    return _Lanes(array.dtype)(array, types.intp, types.intp), build


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`. The bits are stored as they are, whatever their type."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, *values[:2])
        builder.store(builder.bitcast(values[2], address.type.pointee), address, align=1)

    return types.none(array, types.intp, lanes), build


@intrinsic
def store_transposed(typing: Any, array: Any, index: Any, stride: Any, rows: Any) -> Any:
    """Store the columns of eight rows of lanes, `stride` apart."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        square = unpack_tuple(builder, values[3])
        for step in 1, 2, 4:  # Each round swaps one bit of the row with that bit of the column.
            lower = [lane + (LANES - step) * bool(lane & step) for lane in range(LANES)]
            picks = _INTEGERS(lower), _INTEGERS([lane + step for lane in lower])
            square = [
                builder.shuffle_vector(square[i & ~step], square[i | step], picks[bool(i & step)])
                for i in range(LANES)
            ]
        for i, column in enumerate(square):
            at = builder.add(values[1], builder.mul(values[2], values[2].type(i)))
            builder.store(column, _address(context, builder, array, values[0], at), align=8)

    return types.none(array, types.intp, types.intp, rows), build


@intrinsic
def repeat(typing: Any, number: Any) -> Any:
    """The same number in each lane."""
    return _Lanes(number)(number), lambda _, builder, __, values: _repeat(builder, values[0])


@intrinsic
def counting(typing: Any) -> Any:
    """The words 0 to 7."""
    return _Lanes(types.uint64)(), lambda *_: _COUNTING


@intrinsic
def as_words(typing: Any, lanes: Any) -> Any:
    """The same bits as unsigned integers."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return _Lanes(types.uint64)(lanes), build


@intrinsic
def any_set(typing: Any, lanes: Any) -> Any:
    """Whether any of these words has a set bit."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        flags = builder.icmp_unsigned("!=", values[0], values[0].type(None))
        return builder.icmp_unsigned("!=", builder.bitcast(flags, _FLAGS), _FLAGS(0))

    return types.boolean(lanes), build


@intrinsic
def bit_count(typing: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, values: builder.ctpop(values[0])


def _extreme(comparison: str) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
            is_float = left.dtype == types.float64
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            return builder.select(compare(comparison, *values), *values)

        return left(left, right), build

    return intrinsic(typed)


def _reduction(name: str, *start: Any) -> Any:
    def typed(typing: Any, lanes: Any) -> Any:
        def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
            element = values[0].type.element
            return _call(builder, f"vector.reduce.{name}", element, element, [*start, *values])

        return lanes.dtype(lanes), build

    return intrinsic(typed)


@intrinsic
def binary_exponent(typing: Any, lanes: Any) -> Any:
    """The floor of the binary logarithm of each float's size."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.lshr(builder.bitcast(values[0], _WORDS), _WORDS([52] * LANES))
        signless = builder.and_(builder.trunc(biased, _INTEGERS), _INTEGERS([0x7FF] * LANES))
        whole = builder.sub(signless, _INTEGERS([_BIAS] * LANES))
        return builder.sitofp(whole, values[0].type)

    return lanes(lanes), build


@intrinsic
def two_to(typing: Any, lanes: Any) -> Any:
    """The reverse, for whole floats from -1023, which gives 0, up to 1023."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.add(builder.fptosi(values[0], _INTEGERS), _INTEGERS([_BIAS] * LANES))
        bits = builder.shl(builder.zext(biased, _WORDS), _WORDS([52] * LANES))
        return builder.bitcast(bits, values[0].type)

    return lanes(lanes), build


def _each(name: str) -> Any:
    def typed(typing: Any, lanes: Any) -> Any:
        def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
            return _call(builder, name, values[0].type, values[0].type.element, values)

        return lanes(lanes), build

    return intrinsic(typed)


#: Lane by lane.
minimum, maximum = _extreme("<"), _extreme(">")
absolute, rounded = _each("fabs"), _each("rint")
#: Across the lanes: the sum and the greatest of floats, and the least and the greatest of words.
total = _reduction("fadd", ir.DoubleType()(0.0))
greatest = _reduction("fmax")
least, greatest_word = _reduction("umin"), _reduction("umax")


def _define(operation: Any, build: Callable[..., Any], result: Any = None) -> None:
    @type_callable(operation)
    def typed(_: Any) -> Any:
        return lambda left, right: (result or left) if isinstance(left, _Lanes) else None

    @lower_builtin(operation, _Lanes, types.Any)
    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes, other), (left, right) = signature.args, values
        if other != lanes:
            right = _repeat(builder, context.cast(builder, right, other, lanes.dtype))
        return build(builder, left, right)


def _at_most(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", left, right), _FLAGS)
    return builder.zext(bits, ir.IntType(64))


def _add(builder: Any, left: Any, right: Any) -> Any:
    return (builder.add if isinstance(left.type.element, ir.IntType) else builder.fadd)(left, right)


_define(operator.add, _add)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.le, _at_most, types.uint64)
