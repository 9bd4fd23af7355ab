"""The selected system in one file, ready to score new recordings."""

import os
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replaycm.audio.cues import mean_spectrum, top_band_drop
from replaycm.audio.framing import frames_of, to_samples
from replaycm.audio.trimming import trim
from replaycm.features.base import Extractor, checked_samples
from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import StreamScores, System
from replaycm.models.base import load_classifier
from replaycm.support import records
from replaycm.support.errors import InputError
from replaycm.support.threads import single_threaded

FORMAT_ATTRIBUTE = "replaycm_detector_format"
FORMAT_VERSION = 1
MIN_SECONDS = 0.1
CLICK_SECONDS = 0.05  # the frames that touch one sample span 45 ms
SILENCE = 1e-4  # -80 dB of full scale, just above 16-bit dither


class Verdict(NamedTuple):
    score: float  # a log-likelihood ratio
    decision: str  # "genuine" or "spoof"
    streams: dict[str, float]  # each stream's raw score
    feature: str | None  # for DLFS, the stream that supplied the score


class Detector:
    """Scores mono samples at `sample_rate`. `info` holds the system, its settings and its dev figures."""

    def __init__(self, record: records.Record, *, false_alarm_rate: float | None = None) -> None:
        self.info, arrays = record
        self.sample_rate: int = self.info["sample_rate"]
        self.system = System(**self.info["system"])
        self._streams = {}
        for name, stream in self.info["streams"].items():
            prefix = f"streams/{name}/"
            own = {
                key.removeprefix(prefix): values for key, values in arrays.items() if key.startswith(prefix)
            }
            self._streams[name] = (
                Extractor(stream["feature"], self.sample_rate),
                load_classifier(stream["classifier"], own),
                Cohorts(own["cohort_genuine"], own["cohort_spoof"], stream["cohort_size"]),
            )
        self.threshold: float = self.info["threshold"]
        if false_alarm_rate is not None:
            self.threshold = _threshold_for(false_alarm_rate, arrays["dev_spoof_scores"])

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, false_alarm_rate: float | None = None, trust_code: bool = False
    ) -> Self:
        """Decisions use the dev EER threshold, or the one that accepts `false_alarm_rate` of dev's spoofs.

        A detector with a user's own feature holds that Python code, and loads only with `trust_code`.
        """
        record = _read(Path(path))
        features = [stream["feature"] for stream in record.meta["streams"].values()]
        files = [str(feature.get("file")) for feature in features if feature["type"] == "python"]
        if files and not trust_code:
            raise InputError(
                f"{path} holds Python code ({', '.join(files)}) that scoring would run. If you trust whoever "
                "made it, pass --trust-code, or trust_code=True in Python."
            )
        return cls(record, false_alarm_rate=false_alarm_rate)

    def score(self, samples: ArrayLike) -> float:
        """The calibrated log-likelihood ratio of genuine against spoof."""
        return self.assess(samples).score

    def assess(self, samples: ArrayLike) -> Verdict:
        """The score with its decision. Raises `InputError` for silence and for less than 0.1 s of sound."""
        signal = checked_samples(samples)
        _require_sound(signal, self.sample_rate)
        if self.info["trim"]:
            signal = trim(signal, self.sample_rate)
            if len(signal) < CLICK_SECONDS * self.sample_rate:
                raise InputError(
                    "The recording is too short to judge: trimming leaves a click. Record it again."
                )
        scores = {}
        with single_threaded():
            for name, (extract, classifier, cohorts) in self._streams.items():
                raw = np.array([classifier.score(extract(signal))])
                if not np.isfinite(raw).all():
                    raise InputError(
                        f"The {name} score is not finite. Check that the samples are scaled to ±1."
                    )
                scores[name] = StreamScores(raw, cohorts.normalise(raw))
        output = self.system.apply(scores)
        score = float(
            self.info["calibration"]["slope"] * output.scores[0] + self.info["calibration"]["offset"]
        )
        if score > self.threshold:
            self._require_top_band(signal)
        return Verdict(
            score,
            "genuine" if score > self.threshold else "spoof",
            {name: float(stream.raw[0]) for name, stream in scores.items()},
            None if output.optimal is None else self.system.streams[output.optimal[0]],
        )

    def _require_top_band(self, signal: np.ndarray) -> None:
        """Upsampled audio is unlike anything in training, and replays then often score as genuine."""
        if top_band_drop(mean_spectrum(signal, self.sample_rate)) > self.info["max_top_band_drop"]:
            raise InputError(
                f"The band above {self.sample_rate // 4} Hz is far emptier than in any genuine dev "
                "recording, as after upsampling. Record at a higher rate, or train a detector on such audio."
            )


def _read(path: Path) -> records.Record:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Name a results/NAME/detector.h5.")
    try:
        with records.open_hdf5(path) as file:
            version = int(file.attrs[FORMAT_ATTRIBUTE])
            if version <= FORMAT_VERSION:
                return records.read(file)
    except records.HDF5_ERRORS:
        raise InputError(
            f"{path} is damaged, or is not a detector. Copy it again, or rerun the workflow."
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this replaycm reads {FORMAT_VERSION}. Upgrade it."
    )


def _threshold_for(false_alarm_rate: float, sorted_spoof_scores: np.ndarray) -> float:
    count = len(sorted_spoof_scores)
    if not 0 < false_alarm_rate < 1:
        raise InputError(f"The false-alarm rate {false_alarm_rate:g} is not a fraction. For 1%, give 0.01.")
    allowed = min(count - 1, int(false_alarm_rate * count + 1e-9))
    if not allowed:
        raise InputError(
            f"Dev had {count} spoofs, too few to set a false-alarm rate of {false_alarm_rate:g}. "
            f"Ask for {np.ceil(1e6 / count) / 1e6:g} or more, or train with a larger dev subset."
        )
    return float(sorted_spoof_scores[-allowed - 1])


def _require_sound(samples: np.ndarray, sample_rate: int) -> None:
    if len(samples) < MIN_SECONDS * sample_rate:
        raise InputError(
            f"The recording is too short to judge: {len(samples) / sample_rate:.3f} s. "
            f"Give at least {MIN_SECONDS} s."
        )
    block = to_samples(10, sample_rate)
    audible = np.count_nonzero(frames_of(samples, block, block).std(axis=1) > SILENCE)
    if audible < round(MIN_SECONDS * 100):
        raise InputError(
            f"The recording is silent: under {MIN_SECONDS} s of it is above -80 dB. Record it again."
        )
