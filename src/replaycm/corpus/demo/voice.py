"""Speech-like sound for the demo corpus: pulses and noise shaped, frame by frame, by moving formants."""

import numpy as np
from numpy.typing import NDArray

_FRAME_SECONDS = 0.032
# The first three formants, in Hz, of eight vowels.
_VOWELS = np.array(
    [
        (270, 2290, 3010),
        (390, 1990, 2550),
        (530, 1840, 2480),
        (660, 1720, 2410),
        (730, 1090, 2440),
        (570, 840, 2410),
        (300, 870, 2240),
        (490, 1350, 1690),
    ]
)
_HIGH_FORMANTS = np.array([3500, 4500, 5600, 6800])
_BANDWIDTHS = np.array([80, 100, 140, 200, 260, 340, 420])
_FORMANT_LEVELS = np.array([1, 0.45, 0.22, 0.12, 0.06, 0.035, 0.02])


def speak(
    length: int, sample_rate: int, *, speaker: np.random.Generator, take: np.random.Generator
) -> NDArray[np.float32]:
    """Return `length` samples of babble amid silence. `speaker` draws the voice, `take` the rest."""
    pitch = speaker.uniform(95, 210)
    tract = speaker.uniform(0.92, 1.12) * speaker.uniform(0.96, 1.04, len(_BANDWIDTHS))
    levels = _FORMANT_LEVELS * speaker.lognormal(0, 0.2, len(_BANDWIDTHS))
    breathiness = speaker.uniform(0.05, 0.2)

    hop = round(_FRAME_SECONDS * sample_rate / 2)
    frames = length // hop + 2
    phones = max(3, round(length / sample_rate * take.uniform(8, 12)))
    edges = np.cumsum(take.uniform(0.5, 1.5, phones))
    start, end = take.uniform(0.03, 0.12) * frames, take.uniform(0.86, 0.95) * frames
    centres = start + (end - start) * (edges - edges[0]) / (edges[-1] - edges[0])

    def track(values: NDArray) -> NDArray[np.float32]:
        """Glide from phone to phone; a column, with a row a frame."""
        return np.interp(np.arange(frames), centres, values).astype(np.float32)[:, None]

    kinds = take.choice(["vowel", "fricative", "pause"], phones, p=[0.62, 0.2, 0.18])
    kinds[[0, 1, -1]] = "pause", "vowel", "pause"
    loudness = take.lognormal(0, 0.4, phones)
    vowels = _VOWELS[take.integers(len(_VOWELS), size=phones)]
    formants = np.hstack([vowels, np.tile(_HIGH_FORMANTS, (phones, 1))]) * tract
    formants *= take.normal(1, 0.04, formants.shape)

    hertz = np.fft.rfftfreq(2 * hop, 1 / sample_rate).astype(np.float32)

    def resonance(centre: NDArray[np.float32], bandwidth: float) -> NDArray[np.float32]:
        return 1 / (1 + np.square((hertz - centre) / bandwidth))

    vowel_shape = sum(
        float(level) * resonance(track(formant), float(bandwidth))
        for formant, bandwidth, level in zip(formants.T, _BANDWIDTHS, levels, strict=True)
    )
    voiced = track(loudness * (kinds == "vowel")) ** 2 * vowel_shape
    hiss = resonance(track(take.uniform(3000, 7000, phones)), 1200.0)
    unvoiced = 0.08 * track(loudness * (kinds == "fricative")) ** 2 * hiss + breathiness * voiced

    padded = (frames + 1) * hop
    melody = track(pitch * take.lognormal(0, 0.1, phones) * np.linspace(1.1, 0.9, phones))[:, 0]
    pulses = _pulse_train(np.repeat(melody / sample_rate, hop), padded)
    noise = take.standard_normal((frames, 2 * len(hertz)), dtype=np.float32).view(np.complex64)
    # Each pulse is spread over some milliseconds, or its sharp peak would mark the speech with fewer echoes.
    chirp = np.exp(2j * np.pi * take.uniform(0.5, 1) * np.sin(hertz / 200))
    spectra = _spectra(pulses, hop) * chirp * voiced + noise * (0.5 * unvoiced)
    halves = np.fft.irfft(spectra, norm="ortho") * _window(hop)
    return (halves[1:, :hop] + halves[:-1, hop:]).ravel()[:length].astype(np.float32)


def _pulse_train(cycles_per_sample: NDArray[np.float32], length: int) -> NDArray[np.float32]:
    """One pulse a cycle, shared between the two nearest samples, with a mean power near 1."""
    phase = np.cumsum(cycles_per_sample, dtype=np.float64)
    cycles = np.arange(1, int(phase[-1]) + 1)
    before = np.searchsorted(phase, cycles) - 1
    step = cycles_per_sample[before + 1]
    fraction = (cycles - phase[before]) / step
    pulses = np.zeros(length, dtype=np.float32)
    pulses[before] = (1 - fraction) / np.sqrt(step)
    pulses[before + 1] = fraction / np.sqrt(step)
    return pulses


def _window(hop: int) -> NDArray[np.float32]:
    """Applied before and after filtering; its square sums to 1 at half overlap."""
    return np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))


def _spectra(signal: NDArray[np.float32], hop: int) -> NDArray:
    frames = np.lib.stride_tricks.sliding_window_view(signal, 2 * hop)[::hop]
    return np.fft.rfft(frames * _window(hop), norm="ortho")
