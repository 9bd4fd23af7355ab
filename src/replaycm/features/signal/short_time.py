"""From samples to filter energies in one compiled pass: pre-emphasis, window, FFT, power and filters.

Eight frames go through every step together, one in each lane of a vector register. That needs no shuffles
and stays in the processor's first cache, and is about four times faster than the same steps with scipy.fft.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from replaycm.support.compiled import kernel

LANES = 8

# Numba has no vector type, and does not vectorise butterflies by itself. This one has +, -, * and no more.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("replaycm.lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_primitive: Callable[[Any], Any] = intrinsic


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


@_primitive
def _load(_: Any, array: Any, row: Any) -> tuple:
    """Row `row` of a contiguous float32 array, taken as rows of `LANES`."""
    return _lanes(array, types.intp), lambda context, builder, _, args: builder.load(
        _address(context, builder, array, *args), align=4
    )


@_primitive
def _store(_: Any, array: Any, row: Any, value: Any) -> tuple:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.intp, _lanes), generate


@_primitive
def _spread(_: Any, number: Any) -> tuple:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @_primitive
    def apply(_: Any, a: Any, b: Any) -> tuple:
        return _lanes(a, b), lambda _, builder, __, args: getattr(builder, instruction)(
            *args, flags=["contract"]
        )

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def fft_tables(points: int) -> tuple[np.ndarray, np.ndarray]:
    """The real and imaginary parts of exp(-2πik / points), and where `_transform` leaves each bin."""
    angles = -2 * np.pi / points * np.arange(points)
    places = np.zeros(1, np.intp)
    while len(places) < points // 2:
        places = np.concatenate([2 * places, 2 * places + 1])
    return np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), np.r_[2 * places, 0]


@kernel
def filter_energies(
    samples: np.ndarray,
    preemphasis: float,
    window: np.ndarray,
    hop: int,
    roots: np.ndarray,
    places: np.ndarray,
    spans: np.ndarray,
    weights: np.ndarray,
    floor: float,
) -> np.ndarray:
    """(filters, frames). Filter f covers the bins in range(*spans[f]), with the next `weights`."""
    length, points = len(window), len(roots)
    frames = 1 + max(0, len(samples) - length) // hop
    groups = -(-frames // LANES)
    emphasised = np.zeros(max(len(samples), groups * LANES * hop + length), np.float32)
    emphasised[0] = samples[0]
    later, factor = emphasised[1:], np.float32(preemphasis)
    for t in range(len(samples) - 1):
        later[t] = samples[np.uintp(t + 1)] - factor * samples[t]

    signal, power = np.empty((points, LANES), np.float32), np.empty((points // 2 + 1, LANES), np.float32)
    energies = np.empty((len(spans), groups * LANES), np.float32)
    for group in range(groups):
        for t in range(length):
            for lane in range(LANES):
                signal[t, lane] = emphasised[np.uintp((group * LANES + lane) * hop + t)]
        for t in range(length):
            _store(signal, t, _load(signal, t) * _spread(window[t]))
        for t in range(length, points):
            _store(signal, t, _spread(0))
        _transform(signal, roots)
        _power(signal, roots, places, power)
        weight = np.uintp(0)
        for f in range(len(spans)):
            total = _spread(floor)
            for k in range(spans[f, 0], spans[f, 1]):
                total = total + _load(power, k) * _spread(weights[weight])
                weight += np.uintp(1)
            _store(energies, f * groups + group, total)
    return energies[:, :frames]


@kernel
def _store_turned(signal: np.ndarray, row: int, real: Any, imaginary: Any, roots: np.ndarray, k: int) -> None:
    cosine, sine = _spread(roots[np.uintp(k), 0]), _spread(roots[np.uintp(k), 1])
    _store(signal, row, real * cosine - imaginary * sine)
    _store(signal, row + 1, real * sine + imaginary * cosine)


@kernel
def _transform(signal: np.ndarray, roots: np.ndarray) -> None:
    """An FFT in place, of even rows as real parts and odd rows as imaginary; the order ends bit-reversed."""
    points = span = len(signal)
    while span >= 8:
        quarter, stride = span // 4, points // span
        for start in range(0, points, span):
            for offset in range(0, quarter, 2):
                a = start + offset
                b, c, d = a + quarter, a + 2 * quarter, a + 3 * quarter
                ar, ai, br, bi = (
                    _load(signal, a),
                    _load(signal, a + 1),
                    _load(signal, b),
                    _load(signal, b + 1),
                )
                cr, ci, dr, di = (
                    _load(signal, c),
                    _load(signal, c + 1),
                    _load(signal, d),
                    _load(signal, d + 1),
                )
                ar, ai, cr, ci = ar + cr, ai + ci, ar - cr, ai - ci
                br, bi, dr, di = br + dr, bi + di, br - dr, bi - di
                _store(signal, a, ar + br)
                _store(signal, a + 1, ai + bi)
                _store_turned(signal, b, ar - br, ai - bi, roots, 2 * offset * stride)
                _store_turned(signal, c, cr + di, ci - dr, roots, offset * stride)
                _store_turned(signal, d, cr - di, ci + dr, roots, 3 * offset * stride)
        span = quarter
    if span == 4:
        for start in range(0, points, 4):
            for a in (start, start + 1):
                first, second = _load(signal, a), _load(signal, a + 2)
                _store(signal, a, first + second)
                _store(signal, a + 2, first - second)


@kernel
def _power(signal: np.ndarray, roots: np.ndarray, places: np.ndarray, power: np.ndarray) -> None:
    """Part the spectra of the even and the odd samples, and join them into bins k and points / 2 - k."""
    half, quarter = len(signal) // 2, _spread(0.25)
    for k in range(half // 2 + 1):
        low, high = places[k], places[np.uintp(half - k)]
        ar, ai, br, bi = (
            _load(signal, low),
            _load(signal, low + 1),
            _load(signal, high),
            _load(signal, high + 1),
        )
        even_real, even_imaginary, odd_real, odd_imaginary = ar + br, ai - bi, ai + bi, br - ar
        cosine, sine = _spread(roots[k, 0]), _spread(roots[k, 1])
        turned_real, turned_imaginary = (
            odd_real * cosine - odd_imaginary * sine,
            odd_real * sine + odd_imaginary * cosine,
        )
        real, imaginary = even_real + turned_real, even_imaginary + turned_imaginary
        _store(power, k, (real * real + imaginary * imaginary) * quarter)
        real, imaginary = even_real - turned_real, even_imaginary - turned_imaginary
        _store(power, half - k, (real * real + imaginary * imaginary) * quarter)
