"""A vector of 16 float32 values for Numba kernels.

LLVM maps it to whatever registers the processor has. Offsets count float32 elements from the
start of a C-contiguous array, and nothing checks bounds.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from metricfuse._core.compiler import kernel

LANES = 16

# Callers leave out the first argument of an intrinsic, which a type checker cannot know.
intrinsic: Callable[..., Any] = numba.extending.intrinsic

_INT32 = ir.IntType(32)
_BYTE_POINTER = ir.IntType(8).as_pointer()
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_IS_X86 = platform.machine().lower() in {"x86_64", "amd64"}
_FLUSH_TO_ZERO_AND_DENORMALS_ARE_ZERO = 0x8040


class _Lanes(types.Type):
    pass


_lanes = _Lanes("metricfuse.lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(picks))(picks))


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def stream(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Store past the caches. The address must be a multiple of 64 bytes: see `aligned_empty`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        written = builder.store(args[2], _address(context, builder, signature, args), align=64)
        written.set_metadata("nontemporal", builder.module.add_metadata([_INT32(1)]))

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring a cache line from memory. An offset outside the array is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), _BYTE_POINTER)
        for_reading, into_second_level, as_data = _INT32(0), _INT32(2), _INT32(1)
        hints = (for_reading, into_second_level, as_data)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)

    return types.void(array, types.intp), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], _INT32(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, *args)

    return _lanes(_lanes, _lanes, _lanes), generate


def _joined(builder: Any, pieces: list[Any]) -> Any:
    if len(pieces) == 1:
        return pieces[0]
    half = len(pieces) // 2
    first, second = _joined(builder, pieces[:half]), _joined(builder, pieces[half:])
    return _shuffle(builder, first, second, list(range(2 * first.type.count)))


@intrinsic
def transpose(
    _: Any, source: Any, start: Any, stride: Any, target: Any, target_start: Any, target_stride: Any
) -> Any:
    """Copy a 16 x 16 block, transposed. A stride is the offset from one row to the next.

    The loads put 4 x 4 blocks in their places, so that shuffles stay within 128 bits, where
    every processor does them fast and needs few registers.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(array_type: Any, place: Any, row: int, column: int, length: int) -> Any:
            array, first, step = place
            data = context.make_array(array_type)(context, builder, array).data
            row_start = builder.add(first, builder.mul(step, step.type(row)))
            element = builder.gep(data, [builder.add(row_start, step.type(column))])
            return builder.bitcast(element, ir.VectorType(ir.FloatType(), length).as_pointer())

        low = [lane // 4 * 4 + lane % 4 // 2 + LANES * (lane % 2) for lane in range(LANES)]
        high = [pick + 2 for pick in low]
        for column in range(0, LANES, 4):
            pieces = [
                builder.load(address(source, args[:3], row, column, 4), align=4)
                for row in range(LANES)
            ]
            rows = [_joined(builder, pieces[i::4]) for i in range(4)]
            # Interleaving row i with row i + 2, twice over, transposes each 4 x 4 block.
            for _ in range(2):
                rows = [
                    _shuffle(builder, rows[i], rows[i + 2], picks)
                    for i in range(2)
                    for picks in (low, high)
                ]
            for i, row in enumerate(rows):
                builder.store(row, address(target, args[3:], column + i, 0, LANES), align=4)

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), generate


@intrinsic
def take_next(_: Any, counter: Any) -> Any:
    """Return counter[0] and raise it by one, so that no two threads get the same number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.atomic_rmw("add", data, context.get_constant(counter.dtype, 1), "seq_cst")

    return counter.dtype(counter), generate


def _control_register(builder: Any, instruction: str, slot: Any) -> None:
    pointer = builder.bitcast(slot, _BYTE_POINTER)
    _call(builder, f"llvm.x86.sse.{instruction}", ir.VoidType(), pointer)


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Treat denormals as zero on this thread, and return the mode for `restore_denormals`.

    They cost about a hundred cycles each on x86. Elsewhere this does nothing.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _IS_X86:
            return _INT32(0)
        slot = cgutils.alloca_once(builder, _INT32)
        _control_register(builder, "stmxcsr", slot)
        mode = builder.load(slot)
        builder.store(builder.or_(mode, _INT32(_FLUSH_TO_ZERO_AND_DENORMALS_ARE_ZERO)), slot)
        _control_register(builder, "ldmxcsr", slot)
        return mode

    return types.int32(), generate


@intrinsic
def restore_denormals(_: Any, mode: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if _IS_X86:
            _control_register(builder, "ldmxcsr", cgutils.alloca_once_value(builder, args[0]))

    return types.void(types.int32), generate


def aligned_empty(size: int) -> np.ndarray:
    """A flat float32 array that starts on a cache line, so that no vector straddles two."""
    padded = np.empty(size + LANES, np.float32)
    skip = -(padded.ctypes.data // padded.itemsize) % LANES
    return padded[skip : skip + size]


def _lane_by_lane(instruction: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return instruction(builder, *args)

        return _lanes(_lanes, _lanes), generate

    return operation


def _define_operator(instruction: Callable[..., Any], *symbols: Callable[..., Any]) -> None:
    operation = _lane_by_lane(instruction)

    def implement(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return operation(a, b)

        return apply if a == b == _lanes else None

    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(implement)


_define_operator(ir.IRBuilder.fadd, operator.add, operator.iadd)
_define_operator(ir.IRBuilder.fsub, operator.sub, operator.isub)
_define_operator(ir.IRBuilder.fmul, operator.mul, operator.imul)
_define_operator(ir.IRBuilder.fdiv, operator.truediv)

# Compare and select is one instruction on x86; llvm.minnum adds two more to handle NaN.
minimum = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def square_root(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{LANES}f32", _VECTOR, *args)

    return _lanes(_lanes), generate


@intrinsic
def lane_sum(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        for distance in (8, 4, 2, 1):
            partners = [lane ^ distance for lane in range(LANES)]
            sums = builder.fadd(sums, _shuffle(builder, sums, sums, partners))
        return builder.extract_element(sums, _INT32(0))

    return types.float32(_lanes), generate


@intrinsic
def at_most(_: Any, vector: Any, bar: Any) -> Any:
    """A number whose bit i is set if lane i is at most `bar`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(LANES))
        return builder.zext(flags, context.get_value_type(types.intp))

    return types.intp(_lanes, _lanes), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.intp(types.intp), generate


def interleave(items: np.ndarray) -> np.ndarray:
    """Move a first axis of at most 16 items into the lanes, repeating the last to fill them."""
    lanes = aligned_empty(items[0].size * LANES).reshape(*items.shape[1:], LANES)
    lanes[..., : len(items)] = np.moveaxis(items, 0, -1)
    lanes[..., len(items) :] = items[-1][..., None]
    return lanes


@kernel
def zero_vectors(rows: int, columns: int) -> np.ndarray:
    """Zeros of shape (rows, columns, LANES) that start on a cache line, for use in kernels."""
    size = rows * columns * LANES
    padded = np.zeros(size + LANES, np.float32)
    skip = -(np.intp(padded.ctypes.data) // padded.itemsize) % LANES
    return padded[skip : skip + size].reshape(rows, columns, LANES)
