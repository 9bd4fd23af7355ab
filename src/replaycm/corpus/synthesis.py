"""The audio of the demo corpus.

Every utterance ends in a room and a microphone drawn afresh, whatever its class. A replayed one has first
been captured by the attacker's recorder and played through a loudspeaker in another room. Duration, silence
and level are drawn without regard to class.
"""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replaycm.corpus.cast import Replay, role_of
from replaycm.corpus.voice import speak

Signal = NDArray[np.float32]


class Device(NamedTuple):
    low: float  # edges of the pass band, in Hz
    high: float
    resonances: float  # their typical height, in dB
    drive: float = 0.0  # how far the signal's RMS level reaches into saturation


_DEVICES = {
    "P01": Device(380, 7800, 5, 0.5),
    "P02": Device(120, 5200, 4, 0.3),
    "P03": Device(220, 6800, 7, 0.7),
    "P04": Device(70, 9000, 3, 0.4),
    "P05": Device(520, 6000, 6, 0.2),
    "P06": Device(300, 9000, 5, 0.6),
    "P07": Device(90, 4600, 4, 0.2),
    "P08": Device(450, 7000, 7, 0.4),
    "P09": Device(60, 5600, 3, 0.3),
    "P10": Device(180, 8500, 6, 0.8),
    "P11": Device(50, 12000, 2, 0.15),
    "P12": Device(620, 5000, 8, 0.6),
    "R01": Device(60, 7400, 2),
    "R02": Device(110, 6900, 3),
    "R03": Device(40, 7700, 1),
    "R04": Device(150, 7200, 3),
    "R05": Device(90, 6600, 2),
    "R06": Device(30, 7800, 1),
}
_TAIL_SECONDS = 0.2  # of a room's echo


def synthesise(utterance: str, *, seed: int, seconds: float, sample_rate: int) -> Signal:
    """Return the recording of one of `demo_corpus`'s utterances. `seconds` is the corpus's mean duration."""
    role = role_of(utterance)
    take = _generator(seed, utterance)
    length = max(1, round(seconds * sample_rate * take.triangular(0.6, 0.9, 1.5)))
    level = 10 ** (take.uniform(-36, -26) / 20)
    size = _fast_length(length + round(_TAIL_SECONDS * sample_rate))
    bands = _Bands(size, sample_rate)

    speech = speak(length, sample_rate, speaker=_generator(seed, role.speaker), take=take)
    spectrum = np.fft.rfft(speech, size)
    if role.replay:
        spectrum = _replayed(spectrum, role.replay, bands, seed, take)

    microphone = Device(take.uniform(40, 160), take.uniform(7000, 9000), resonances=2.5)
    spectrum *= bands.room(take, reverberation=take.uniform(0.1, 0.45), echo=take.uniform(-16, -4))
    spectrum += bands.noise(spectrum, take, below=take.uniform(24, 44))
    spectrum *= bands.response(microphone, take, order=8)
    samples = np.fft.irfft(spectrum, size)[:length]
    samples *= level / _rms(samples)
    samples += 6e-5 * take.standard_normal(length, dtype=np.float32)  # the converter's own noise
    return np.clip(samples, -1, 1)


def _replayed(
    spectrum: NDArray, replay: Replay, bands: "_Bands", seed: int, take: np.random.Generator
) -> NDArray:
    recorder, loudspeaker = _DEVICES[replay.recording], _DEVICES[replay.playback]
    spectrum = spectrum + bands.noise(spectrum, take, below=take.uniform(34, 50))
    spectrum *= bands.response(recorder, _generator(seed, replay.recording), order=24)

    signal = np.fft.irfft(spectrum, bands.size)
    signal *= loudspeaker.drive * take.uniform(0.1, 0.5) / _rms(signal)
    spectrum = np.fft.rfft(np.tanh(signal + 0.1) - float(np.tanh(0.1)))  # the bias adds even harmonics
    spectrum *= bands.response(loudspeaker, _generator(seed, replay.playback), order=4)

    room = _generator(seed, replay.environment)
    echo = room.uniform(-16, -8) + take.uniform(-4, 4)
    return spectrum * bands.room(take, reverberation=room.uniform(0.15, 0.5), echo=echo)


class _Bands:
    """Filters and noise, as spectra of `size` samples."""

    def __init__(self, size: int, sample_rate: int) -> None:
        self.size = size
        self.sample_rate = sample_rate
        self.hertz = np.maximum(np.fft.rfftfreq(size, 1 / sample_rate), 1).astype(np.float32)

    def response(self, device: Device, design: np.random.Generator, *, order: int) -> Signal:
        """A device's gain: a pass band whose top falls off with `order`, and resonances drawn by `design`."""
        hertz = np.geomspace(1, self.sample_rate / 2, 1024)
        centres, widths = design.uniform(np.log(200), np.log(7500), 8), design.uniform(0.05, 0.3, 8)
        bumps = np.exp(-np.square((np.log(hertz)[:, None] - centres) / widths))
        decibels = (bumps * design.normal(0, device.resonances, 8)).sum(axis=1)
        band = (1 + (device.low / hertz) ** 4) * (1 + (hertz / device.high) ** (2 * order))
        return np.interp(self.hertz, hertz, 10 ** (decibels / 20) / np.sqrt(band)).astype(np.float32)

    def room(self, take: np.random.Generator, *, reverberation: float, echo: float) -> NDArray:
        """The direct sound and a diffuse tail of `echo` dB, which falls by 60 dB in `reverberation` seconds."""
        time = np.arange(round(_TAIL_SECONDS * self.sample_rate), dtype=np.float32) / self.sample_rate
        impulse = take.standard_normal(len(time), dtype=np.float32) * 1e-3 ** (time / reverberation)
        impulse *= 10 ** (echo / 20) / (_rms(impulse) * len(time) ** 0.5)
        impulse[0] = 1
        return np.fft.rfft(impulse, self.size)

    def noise(self, spectrum: NDArray, take: np.random.Generator, *, below: float) -> NDArray:
        """Coloured noise, `below` dB under the signal."""
        white = take.random(2 * len(self.hertz), dtype=np.float32) - 0.5  # Gaussian once transformed
        noise = white.view(np.complex64) * (self.hertz + 100) ** -take.uniform(0.3, 0.9)
        return noise * (10 ** (-below / 20) * _rms(spectrum) / _rms(noise))


def _generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _rms(values: NDArray) -> float:
    return float(np.sqrt(np.mean(np.square(np.abs(values))))) + 1e-20


def _fast_length(length: int) -> int:
    """The next size of the form 2^k times 8, 9, 10, 12 or 15, which the FFT handles fastest."""
    return min(factor << (-(-length // factor) - 1).bit_length() for factor in (8, 9, 10, 12, 15))
