"""The passes over a block of frames that surround the matrix product."""

from operator import methodcaller
from typing import Any

import numpy as np
from numba import config, types
from numba.extending import intrinsic

from replaycm.support.compiled import kernel

NEGLIGIBLE = 10.0  # training skips components this many nats below a frame's best: 1 / 22,000 of its share


def _bitcast(context: object, bits: object) -> tuple:
    return types.float32(types.int32), lambda c, builder, _, args: builder.bitcast(
        args[0], c.get_value_type(types.float32)
    )


# The float32 with an int32's bits. NUMBA_DISABLE_JIT runs the kernels as Python, which has no intrinsics.
_as_float: Any = intrinsic(_bitcast)
if config.DISABLE_JIT:  # type: ignore[attr-defined]
    _as_float = methodcaller("view", np.float32)


@kernel
def expand(frames: np.ndarray, centre: np.ndarray, inverse_scale: np.ndarray, rows: np.ndarray) -> None:
    """Write each standardised frame x as [1, x, x²], in which a log density is linear."""
    dimensions = frames.shape[1]
    for i in range(len(frames)):
        frame, linear, square = frames[i], rows[i, 1:], rows[i, 1 + dimensions :]
        rows[i, 0] = 1
        for d in range(dimensions):
            value = (frame[d] - centre[d]) * inverse_scale[d]
            linear[d], square[d] = value, value * value


@kernel
def _largest(values: np.ndarray) -> np.float32:
    # The compiler vectorises a maximum of integers but not of floats. With the lower bits of negative numbers
    # flipped, a float's bits sort as the float does.
    bits = values.view(np.int32)
    best = np.int32(-(2**31))
    for k in range(len(bits)):
        best = max(best, np.int32(bits[k] ^ ((bits[k] >> 31) & 0x7FFFFFFF)))
    return _as_float(np.int32(best ^ ((best >> 31) & 0x7FFFFFFF)))


@kernel
def _exponentiate(values: np.ndarray, best: np.float32) -> np.float32:
    """Replace values by exp(value - best), to 3e-7, and return their sum. libm's would not vectorise."""
    total = np.float32(0)
    for k in range(len(values)):
        power = max((values[k] - best) * np.float32(1.442695041), np.float32(-60))
        whole = np.floor(power + np.float32(0.5))
        f = power - whole
        series = np.float32(1.5403530e-4) * f + np.float32(1.3333558e-3)
        series = (series * f + np.float32(9.6181291e-3)) * f + np.float32(5.5504109e-2)
        series = ((series * f + np.float32(0.24022651)) * f + np.float32(0.69314718)) * f + np.float32(1)
        values[k] = series * _as_float(np.int32((np.int32(whole) + 127) << 23))
        total += values[k]
    return total


@kernel
def log_sum_exp(densities: np.ndarray, out: np.ndarray) -> None:
    """Each row's log-likelihood from its components' weighted log densities, which are overwritten."""
    for i in range(len(densities)):
        best = _largest(densities[i])
        out[i] = np.float64(best) + np.log(_exponentiate(densities[i], best))


@kernel
def accumulate(densities: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> float:
    """Add each row to the components' sums by its posteriors, and return the block's log-likelihood."""
    likelihood = 0.0
    flags = np.zeros(-(-densities.shape[1] // 8) * 8, np.uint8)
    octets = flags.view(np.uint64)
    groups, active = np.empty(len(octets) + 1, np.uint32), np.empty(len(flags) + 1, np.uint32)
    shares = np.empty(len(flags) + 8, np.float32)
    for i in range(len(densities)):
        values, row = densities[i], rows[i]
        best = _largest(values)
        for k in range(len(values)):
            flags[k] = values[k] >= best - np.float32(NEGLIGIBLE)
        # List the flagged components, eight at a time first, with no branch to mispredict.
        occupied = count = np.uintp(0)
        for group in range(len(octets)):
            groups[occupied] = group
            occupied += np.uintp(octets[group] != 0)
        for n in range(occupied):
            for lane in range(8):
                component = np.uintp(8 * groups[n] + lane)
                active[count] = component
                count += np.uintp(flags[component])
        for n in range(count):
            shares[n] = values[active[n]]
        total = _exponentiate(shares[:count], best)
        likelihood += np.float64(best) + np.log(total)
        for n in range(count):
            posterior, component = shares[n] / total, np.uintp(active[n])
            for d in range(len(row)):
                sums[component, d] += posterior * row[d]
    return likelihood


@kernel
def assign(densities: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> float:
    """Add each row to the sums of its best component alone, as k-means does, and return the total score."""
    score = 0.0
    for i in range(len(densities)):
        values, row = densities[i], rows[i]
        best = _largest(values)
        score += best
        winner = np.int32(0)
        for k in range(len(values)):
            winner = max(winner, np.int32(k if values[k] == best else 0))
        target = sums[winner]
        for d in range(len(row)):
            target[d] += row[d]
    return score
