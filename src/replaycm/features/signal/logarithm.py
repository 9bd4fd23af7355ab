"""The natural logarithm of float32 powers, several times faster than NumPy's with AVX2."""

import numpy as np

from replaycm.support.compiled import kernel

ROOT_OF_A_HALF = int(np.float32(0.5**0.5).view(np.int32))  # its bits
MANTISSA_BITS = 23


@kernel
def log_in_place(power: np.ndarray) -> np.ndarray:
    """Within two roundings, for a contiguous array of values above 1e-37. Infinity gives NaN."""
    values, one = power.reshape(-1), np.float32(1)
    for i in range(len(values)):
        bits = np.float32(values[i]).view(np.int32)
        exponent = np.int32(np.int32(bits - ROOT_OF_A_HALF) >> MANTISSA_BITS)
        mantissa = np.int32(bits - (exponent << MANTISSA_BITS)).view(np.float32)  # from √½ to √2
        ratio = (mantissa - one) / (mantissa + one)  # the logarithm is twice its artanh
        square = ratio * ratio
        series = np.float32(2 / 5) + square * (np.float32(2 / 7) + square * np.float32(2 / 9))
        series = np.float32(2) + square * (np.float32(2 / 3) + square * series)
        values[i] = np.float32(exponent) * np.float32(np.log(2)) + ratio * series + values[i] * np.float32(0)
    return power
