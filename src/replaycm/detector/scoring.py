"""Scoring new recordings with a stored detector."""

import os
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replaycm.audio.checks import LowRateError, checked_rate, require_sound, require_unit_scale
from replaycm.audio.cues import mean_spectrum, top_band_drop
from replaycm.audio.resampling import resampled
from replaycm.audio.traits import traits_of
from replaycm.detector.file import StoredDetector, metadata, read_detector
from replaycm.detector.probe import agrees, probe_features
from replaycm.features.base import Extractor, checked_samples
from replaycm.fusion.systems import StreamScores
from replaycm.models.base import load_classifier
from replaycm.support.errors import InputError
from replaycm.support.threads import single_threaded

CLICK_SECONDS = 0.05  # the frames that touch one sample span 45 ms


def low_rate_message(rate: int, detectors_rate: int) -> str:
    return (
        f"Sampled at {rate} Hz, below the detector's {detectors_rate} Hz. "
        "Record at a higher rate, or train a detector with a lower sample_rate."
    )


class _Unpacked(NamedTuple):
    score: float  # a log-likelihood ratio
    decision: str  # "genuine", "spoof" or "unsure"
    streams: dict[str, float]  # each stream's raw score
    feature: str | None  # for DLFS, the stream that supplied the score


class Verdict(_Unpacked):
    """It unpacks into four values. Beside them, `reason` says why the decision is `unsure`."""

    reason: str | None = None


class Detector:
    """Scores mono samples. `info` holds the system, its settings and its dev figures."""

    def __init__(self, stored: StoredDetector, *, false_alarm_rate: float | None = None) -> None:
        self.stored, self.system, self.channel = stored, stored.system, stored.channel
        self.sample_rate = stored.preparation.sample_rate
        self.info = metadata(stored) | {"sample_rate": self.sample_rate, "trim": stored.preparation.trim}
        self.threshold = stored.threshold
        if false_alarm_rate is not None:
            self.threshold = _threshold_for(false_alarm_rate, np.sort(stored.dev_spoof_scores))
        self._streams = {}
        for name, stream in stored.streams.items():
            extract = Extractor(stream.feature, self.sample_rate)
            if stream.probe is not None and not agrees(
                probe_features(extract, stored.preparation), stream.probe
            ):
                raise InputError(
                    f"The feature {name} no longer gives the values that this detector was trained on: its "
                    "code, or a module that it imports, has changed. Restore that, or train again."
                )
            model = load_classifier(stream.model_kind, stream.model_arrays)
            self._streams[name] = (extract, model, stream.cohorts)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, false_alarm_rate: float | None = None, trust_code: bool = False
    ) -> Self:
        """Decisions use the dev EER threshold, or the one that accepts `false_alarm_rate` of dev's spoofs.

        A detector with a user's own feature holds that Python code, and loads only with `trust_code`.
        """
        stored = read_detector(Path(path))
        features = [stream.feature for stream in stored.streams.values()]
        files = [str(feature.get("file")) for feature in features if feature["type"] == "python"]
        if files and not trust_code:
            raise InputError(
                f"{path} holds Python code ({', '.join(files)}) that scoring would run. If you trust whoever "
                "made it, pass --trust-code, or trust_code=True in Python."
            )
        return cls(stored, false_alarm_rate=false_alarm_rate)

    def score(self, samples: ArrayLike, *, sample_rate: int | None = None) -> float:
        """The calibrated log-likelihood ratio of genuine against spoof."""
        return self.assess(samples, sample_rate=sample_rate).score

    def assess(self, samples: ArrayLike, *, sample_rate: int | None = None) -> Verdict:
        """The score with its decision. Raises `InputError` for silence and for less than 0.1 s of sound.

        `sample_rate` is that of the samples, by default the detector's own.
        """
        recording = self._at_own_rate(samples, sample_rate)
        require_sound(recording, self.sample_rate)
        signal = self.stored.preparation.apply(recording)
        if len(signal) < CLICK_SECONDS * self.sample_rate:
            raise InputError("The recording is too short to judge: trimming leaves a click. Record it again.")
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
        score = float(self.stored.calibration(output.scores)[0])
        if score > self.threshold:
            self._require_top_band(signal)
        familiarity = self.stored.familiarity
        doubt = familiarity.doubt(traits_of(signal, self.sample_rate)) if familiarity else None
        verdict = Verdict(
            score,
            "unsure" if doubt else "genuine" if score > self.threshold else "spoof",
            {name: float(stream.raw[0]) for name, stream in scores.items()},
            None if output.optimal is None else self.system.streams[output.optimal[0]],
        )
        verdict.reason = doubt
        return verdict

    def _at_own_rate(self, samples: ArrayLike, sample_rate: int | None) -> np.ndarray:
        signal = checked_samples(samples)
        require_unit_scale(signal)
        rate = self.sample_rate if sample_rate is None else checked_rate(sample_rate)
        if rate < self.sample_rate:
            raise LowRateError(low_rate_message(rate, self.sample_rate), rate)
        return np.concatenate(list(resampled([signal], rate, self.sample_rate)))

    def _require_top_band(self, signal: np.ndarray) -> None:
        """Version 1's only check for unfamiliar audio. Upsampled replays often score as genuine."""
        limit = self.stored.max_top_band_drop
        if limit is not None and top_band_drop(mean_spectrum(signal, self.sample_rate)) > limit:
            raise InputError(
                f"The band above {self.sample_rate // 4} Hz is far emptier than in any genuine dev "
                "recording, as after upsampling. Record at a higher rate, or train a detector on such audio."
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
