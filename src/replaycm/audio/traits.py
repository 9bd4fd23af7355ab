"""A few numbers that say what a recording is like: its level, its spectrum, and how it behaves in time."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from replaycm.audio.framing import frames_of, power_of, to_samples

# Fixed in Hz, so that a trait means the same at every sample rate. A band above half the rate is empty.
BAND_EDGES = (20, 40, 70, 160, 320, 640, 1280, 2560, 4200, 5600, 7200, 8000, 12000, 48000)
TOP_SHARE = 0.025  # one more band lies just under half the rate, where resamplers and codecs cut
BANDS = (*(f"from {low} to {high} Hz" for low, high in pairwise(BAND_EDGES)), "at the top of its band")

# Detector files hold limits for these, so a change of their meaning needs a new format version.
TRAITS = (
    "level",  # of the sound from 150 to 3,800 Hz, pauses apart, in dB of full scale
    "offset",  # the mean sample, in dB against the level
    "silence",  # the percentage of frames that are digital silence
    "padding",  # the number of empty frames at the start, plus one, in dB
    "length",  # of the sound, pauses apart, in dB against a second
    *(f"power {band}" for band in BANDS),  # the mean, in dB against the level
    *(f"background {band}" for band in BANDS),  # the same in the band's quiet moments
    "sustain",  # in dB, like the next three; low for clicks
    "breadth",  # low for a tone, even one that glides
    "movement",  # low for any sound of one colour, such as noise or a hum
    "change",  # low for held notes
)

FRAME_MS = 32  # every frame overlaps the next by half
LONG_FRAME_MS = 128  # long enough to keep a low voice out of the bands below 70 Hz
FRAMES_AT_ONCE = 512  # bounds the memory that a long recording takes
FLOOR = 1e-9  # of power ratios: what lies 90 dB down is rounding, or what a filter let through
SILENT_POWER = 1e-12  # -120 dB of full scale, below the noise of 16-bit audio
PADDING_DB = 70  # a frame this far below the level is empty, even if dither was added to its zeros
AMPLE_SECONDS = 2  # of sound; a longer recording is no stranger for it
SOUND_RANGE_DB = 20  # frames this close to the loud ones are sound, and the others pauses
FORMANT_EDGES = (150, 500, 900, 1400, 2000, 2800, 3800)  # about the telephone's band, which all speech has
TONE_BINS = 9  # 280 Hz
CHANGE_FRAMES = 5  # 80 ms, about one sound of speech


def traits_of(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """The `TRAITS` of mono samples, in that order. Finite samples give finite traits."""
    offset = float(samples.mean(dtype=np.float64))
    # Dividing by this keeps every power within the range of float32.
    scale = max(float(samples.max()), -float(samples.min()), SILENT_POWER)
    signal = (samples / scale - offset / scale).astype(np.float32, copy=False)

    frames = _frames(signal, FRAME_MS, sample_rate)
    bin_hz = sample_rate / frames.shape[1]
    edges = [round(edge / bin_hz) for edge in FORMANT_EDGES]
    spectra = np.concatenate(list(_power_spectra(frames, edges[-1])))
    formants = _band_sums(spectra, edges)
    energy = formants.sum(axis=1, dtype=np.float64) * scale**2
    sound = _is_sound(energy)
    level = max(float(energy[sound].mean()), SILENT_POWER)

    bands = _band_powers(signal, sample_rate).astype(np.float64) * (scale**2 / level)
    # Tilted by 3 dB an octave, or a voice's first harmonic would hide the rest.
    shapes = _shares(spectra[sound, edges[0] :] * np.arange(edges[0], spectra.shape[1], dtype=np.float32))
    return np.array(
        [
            10 * np.log10(level),
            _decibels(offset**2 / level + 1e-6),  # any sound has a mean of about -60 dB by chance
            100 * np.mean(energy < SILENT_POWER),
            _decibels(1 + int(np.argmin(energy < level * 10 ** (-PADDING_DB / 10)))),
            _decibels(min(np.count_nonzero(sound) * FRAME_MS / 2000, AMPLE_SECONDS)),
            *_decibels(bands.mean(axis=0)).tolist(),
            *_decibels(np.sort(bands, axis=0)[len(bands) // 10]).tolist(),
            _sustain(frames, sound),
            _breadth(shapes),
            _movement(formants),
            _change(shapes),
        ]
    )


def _band_powers(signal: np.ndarray, sample_rate: int) -> np.ndarray:
    """(long frames, `BANDS`)."""
    frames = _frames(signal, LONG_FRAME_MS, sample_rate)
    length = frames.shape[1]
    edges = [round(edge * length / sample_rate) for edge in BAND_EDGES]
    top = [round((1 - TOP_SHARE) * length / 2), length // 2]
    blocks = _power_spectra(frames, length // 2)
    return np.concatenate([np.hstack([_band_sums(power, edges), _band_sums(power, top)]) for power in blocks])


def _is_sound(energy: np.ndarray) -> np.ndarray:
    """Measured from the sixth loudest frame, so that one knock does not turn the speech into a pause."""
    loud = np.sort(energy)[-min(6, 1 + len(energy) // 4)]
    return energy >= loud * 10 ** (-SOUND_RANGE_DB / 10)


def _sustain(frames: np.ndarray, sound: np.ndarray) -> float:
    """The power of a frame's typical 2 ms against its mean power, in the typical frame of sound."""
    rows = np.flatnonzero(sound)
    slopes = np.diff(frames[rows[:: 1 + len(rows) // 64]])  # takes out rumble, which would fill the gaps
    pieces = slopes[:, : slopes.shape[1] // 16 * 16].reshape(len(slopes), 16, -1)
    shares = _shares(np.einsum("fps,fps->fp", pieces, pieces))
    return float(_decibels(_middle(16 * _middle(shares))))


def _breadth(shapes: np.ndarray) -> float:
    """The share of the typical frame's power that lies away from its strongest peak."""
    below = np.cumsum(shapes, axis=1)
    peaks = np.maximum(below[:, TONE_BINS - 1], (below[:, TONE_BINS:] - below[:, :-TONE_BINS]).max(axis=1))
    return float(_decibels(_middle(1 - peaks)))


def _movement(formants: np.ndarray) -> float:
    """The standard deviation, over time, of the balance between the bands. Loudness does not count."""
    if len(formants) > 3:
        formants = formants[:-2] + formants[1:-1] + formants[2:]  # evens out the flicker of noise
    formants = formants[_is_sound(formants.sum(axis=1))]
    balance = _decibels(_shares(formants) + 1e-3)  # a band 30 dB down may hold only background
    balance -= balance.mean(axis=1, keepdims=True)
    weights = _shares(np.sqrt(formants.sum(axis=1)))[:, None]
    deviations = balance - (weights * balance).sum(axis=0)
    return float(np.sqrt((weights * deviations**2).sum(axis=0).mean()))


def _change(shapes: np.ndarray) -> float:
    """How far the typical frame's spectrum, harmonics included, is from the one 80 ms later (Hellinger)."""
    lag = min(CHANGE_FRAMES, len(shapes) // 2)
    roots = np.sqrt(shapes)
    return float(_decibels(_middle(np.square(roots[lag:] - roots[: len(roots) - lag]).sum(axis=1) / 2)))


def _frames(signal: np.ndarray, milliseconds: float, sample_rate: int) -> np.ndarray:
    """A signal shorter than a frame is padded with zeros."""
    hop = to_samples(milliseconds / 2, sample_rate)
    return frames_of(signal, 2 * hop, hop)


def _power_spectra(frames: np.ndarray, bins: int) -> Iterator[np.ndarray]:
    """Blocks of (frames, lowest bins), scaled so that all of a frame's bins would sum to its mean square."""
    window = _window(frames.shape[1])
    for start in range(0, len(frames), FRAMES_AT_ONCE):
        spectra = np.fft.rfft(frames[start : start + FRAMES_AT_ONCE] * window, norm="ortho")[:, :bins]
        yield power_of(spectra)


@cache
def _window(length: int) -> np.ndarray:
    window = np.hanning(length + 1)[:-1].astype(np.float32)
    return window / np.sqrt(np.square(window).sum() / 2)


def _band_sums(spectra: np.ndarray, edges: list[int]) -> np.ndarray:
    """Between rising edges. A band past the last bin is empty."""
    starts = [edge for edge in edges[:-1] if edge < spectra.shape[1]]
    sums = np.zeros((len(spectra), len(edges) - 1), spectra.dtype)
    sums[:, : len(starts)] = np.add.reduceat(spectra[:, : edges[-1]], starts, axis=1)
    return sums


def _shares(powers: np.ndarray) -> np.ndarray:
    """Along the last axis, which then sums to 1, even for silence."""
    powers = powers + 1e-30
    return powers / powers.sum(axis=-1, keepdims=True)


def _middle(values: np.ndarray) -> np.ndarray:
    """The upper median along the last axis."""
    return np.sort(values)[..., values.shape[-1] // 2]


def _decibels(ratio: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(ratio, FLOOR))
