"""The audio of the demo corpus.

Every utterance ends in a room and a microphone drawn afresh, whatever its class. A replayed one has first
been captured by the attacker's recorder and played through a loudspeaker in another room. Duration, silence
and level are drawn without regard to class.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Signal, apply, generator
from replaycm.acoustics.devices import Device
from replaycm.acoustics.levels import Saturation, rms
from replaycm.acoustics.noise import Noise
from replaycm.acoustics.rooms import Room
from replaycm.corpus.demo.roles import Replay, role_of
from replaycm.corpus.demo.voice import speak


class _Specification(NamedTuple):
    low: float  # edges of the pass band, in Hz
    high: float
    resonances: float  # their typical height, in dB
    drive: float = 0.0  # how far the signal's RMS level reaches into saturation

    def device(self, *, high_order: int) -> Device:
        return Device(self.low, 2, self.high, high_order, self.resonances)


_DEVICES = {
    "P01": _Specification(480, 7800, 5, 0.5),
    "P02": _Specification(120, 4400, 4, 0.3),
    "P03": _Specification(300, 6000, 7, 0.7),
    "P04": _Specification(200, 9000, 3, 0.9),
    "P05": _Specification(620, 5400, 6, 0.2),
    "P06": _Specification(420, 9000, 5, 0.6),
    "P07": _Specification(90, 4000, 4, 0.2),
    "P08": _Specification(580, 7000, 5, 0.4),
    "P09": _Specification(60, 4200, 3, 0.3),
    "P10": _Specification(360, 8500, 4, 1.0),
    "P11": _Specification(80, 12000, 2, 0.15),
    "P12": _Specification(720, 4800, 6, 0.6),
    "R01": _Specification(60, 7400, 2),
    "R02": _Specification(110, 6900, 3),
    "R03": _Specification(40, 7700, 1),
    "R04": _Specification(150, 7200, 3),
    "R05": _Specification(90, 6600, 2),
    "R06": _Specification(30, 7500, 1),
}
_NOISE_COLOUR = (0.6, 1.8)
_LAST_RECORDING = (
    Room(decay_seconds=(0.1, 0.45), direct_db=(1, 15)),
    Noise(snr_db=(30, 48), colour=_NOISE_COLOUR),
    Device(low_hz=(40, 140), low_order=2, high_hz=(7200, 9000), high_order=8, resonance_db=2),
)


def synthesise(utterance: str, *, seed: int, seconds: float, sample_rate: int) -> Signal:
    """Return the recording of one of `demo_corpus`'s utterances. `seconds` is the corpus's mean duration."""
    role = role_of(utterance)
    take = generator(seed, utterance)
    length = max(1, round(seconds * sample_rate * take.triangular(0.6, 0.9, 1.5)))
    level = 10 ** (take.uniform(-34, -20) / 20)

    samples = speak(length, sample_rate, speaker=generator(seed, role.speaker), take=take)
    if role.replay:
        samples = _replayed(samples, sample_rate, role.replay, seed, take)
    samples = apply(_LAST_RECORDING, samples, sample_rate, take)
    # Echoes lower the peaks, so neither the peak nor the RMS level alone is fixed: the other would tell.
    samples *= level / (rms(samples) * float(np.abs(samples).max()) + 1e-20) ** 0.5
    samples += 6e-5 * take.standard_normal(length, dtype=np.float32)  # the converter's own noise
    return np.clip(samples, -1, 1)


def _replayed(samples: Signal, sample_rate: int, replay: Replay, seed: int, take: Generator) -> Signal:
    """A device's name draws its resonances, and an environment's its size, so they recur between takes."""
    recorder, loudspeaker = _DEVICES[replay.recording], _DEVICES[replay.playback]
    environment = generator(seed, replay.environment)
    decay, direct = environment.uniform(0.15, 0.5), environment.uniform(12, 20)
    steps = (
        (Noise(snr_db=(39, 57), colour=_NOISE_COLOUR), take),
        (recorder.device(high_order=24), generator(seed, replay.recording)),
        # Mild, since flattened peaks would give the class away by level alone.
        (Saturation(drive=(0.04 * loudspeaker.drive, 0.2 * loudspeaker.drive)), take),
        (loudspeaker.device(high_order=4), generator(seed, replay.playback)),
        (Room(decay, direct_db=(direct - 4, direct + 4)), take),
    )
    for transform, rng in steps:
        samples = transform(samples, sample_rate, rng)
    return samples
