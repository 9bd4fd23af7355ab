"""The detector file, as docs/detector.md describes it.

To add a field: add it to `StoredDetector`, `to_bytes` and `_from_record`, raise `FORMAT_VERSION`, and add
to `_MIGRATIONS` a step that gives older files the value under which they score as they did.
"""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from replaycm.audio.preparation import Preparation
from replaycm.detector.familiarity import Familiarity
from replaycm.detector.probe import probe_features
from replaycm.features.base import Extractor
from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import Calibration, System
from replaycm.support import records
from replaycm.support.errors import InputError

FORMAT_ATTRIBUTE = "replaycm_detector_format"
FORMAT_VERSION = 2
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class StoredStream:
    feature: dict[str, Any]  # a complete definition, with its sources if it is a user's own
    model_kind: str
    model_arrays: Mapping[str, np.ndarray]
    cohorts: Cohorts
    probe: np.ndarray | None = None  # `to_bytes` computes it; version 1 files have none


@dataclass(frozen=True)
class StoredDevice:
    """What `calibrate` adds. It leaves the rest as trained, so that a copy can be calibrated afresh."""

    threshold: float
    lowest_rate: int  # in hertz; below the detector's own if the device records so
    figures: Mapping[str, Any]  # the numbers of recordings, and the error rates to expect
    familiarity: Familiarity
    spoof_scores: np.ndarray


@dataclass(frozen=True)
class StoredDetector:
    system: System
    streams: Mapping[str, StoredStream]
    preparation: Preparation
    channel: int | None
    calibration: Calibration
    threshold: float
    dev_spoof_scores: np.ndarray  # calibrated
    familiarity: Familiarity | None  # version 1 files have none
    corpus: str
    synthetic: bool
    dev_figures: Mapping[str, Any]
    max_top_band_drop: float | None = None  # in dB; what version 1 files have in place of `familiarity`
    dev_genuine_scores: np.ndarray | None = None  # calibrated; version 1 files have none
    device: StoredDevice | None = None


def metadata(detector: StoredDetector) -> dict[str, Any]:
    """Everything but the arrays."""
    device = detector.device
    return {
        "system": asdict(detector.system),
        "streams": {
            name: {
                "feature": stream.feature,
                "classifier": stream.model_kind,
                "cohort_size": stream.cohorts.size,
            }
            for name, stream in detector.streams.items()
        },
        "preparation": asdict(detector.preparation),
        "channel": detector.channel,
        "calibration": detector.calibration._asdict(),
        "threshold": float((device or detector).threshold),
        "max_top_band_drop": detector.max_top_band_drop,
        "corpus": detector.corpus,
        "synthetic": bool(detector.synthetic),
        "dev": dict(detector.dev_figures),
        "device": device
        and {"trained_threshold": detector.threshold, "lowest_rate": device.lowest_rate, **device.figures},
    }


def to_bytes(detector: StoredDetector) -> bytes:
    """The file's content. Runs each feature that has no probe yet, a user's own included."""
    arrays = {"dev_spoof_scores": np.sort(detector.dev_spoof_scores)}
    for name, stream in detector.streams.items():
        arrays |= {f"streams/{name}/{key}": values for key, values in stream.model_arrays.items()}
        arrays[f"streams/{name}/cohort_genuine"] = stream.cohorts.genuine
        arrays[f"streams/{name}/cohort_spoof"] = stream.cohorts.spoof
        arrays[f"probes/{name}"] = _probe_of(stream, detector.preparation)
    if detector.dev_genuine_scores is not None:
        arrays["dev_genuine_scores"] = np.sort(detector.dev_genuine_scores)
    if detector.familiarity:
        arrays |= _familiarity_arrays(detector.familiarity, "familiarity")
    if detector.device:
        arrays |= _familiarity_arrays(detector.device.familiarity, "device/familiarity")
        arrays["device/spoof_scores"] = np.sort(detector.device.spoof_scores)
    record = records.Record(metadata(detector), dict(sorted(arrays.items())))
    return records.to_bytes(record, **{FORMAT_ATTRIBUTE: FORMAT_VERSION})


def _familiarity_arrays(familiarity: Familiarity, group: str) -> dict[str, np.ndarray]:
    return {f"{group}/{name}": np.atleast_1d(values) for name, values in asdict(familiarity).items()}


def _familiarity_in(arrays: Mapping[str, np.ndarray], group: str) -> Familiarity:
    return Familiarity(
        arrays[f"{group}/centre"], arrays[f"{group}/covariance"], arrays[f"{group}/limit"].item()
    )


def _probe_of(stream: StoredStream, preparation: Preparation) -> np.ndarray:
    if stream.probe is not None:
        return stream.probe
    try:
        return probe_features(Extractor(stream.feature, preparation.sample_rate), preparation)
    except InputError as error:
        raise InputError(
            f"{error} The input was the detector's test signal, 1.5 s of buzz and noise."
        ) from None


def read_detector(path: Path) -> StoredDetector:
    """A file of any released version. None of the code that it may hold is run."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Name a results/NAME/detector.h5, or general.")
    try:
        # From memory, since HDF5 refuses a file that this process has open with other options.
        with h5py.File(io.BytesIO(path.read_bytes() if is_hdf5(path) else b""), "r") as file:
            version = int(file.attrs[FORMAT_ATTRIBUTE])
            if version <= FORMAT_VERSION:
                record = records.read(file)
                for old in range(version, FORMAT_VERSION):
                    _MIGRATIONS[old](record)
                return _from_record(record)
    except PermissionError:
        raise InputError(f"{path}: you may not read this file. Check its permissions.") from None
    except (*records.HDF5_ERRORS, OverflowError):
        raise InputError(
            f"{path} is damaged, or is not a detector. Copy it again, or rerun the workflow."
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this replaycm reads up to {FORMAT_VERSION}. Upgrade it."
    )


def is_hdf5(path: Path) -> bool:
    """By its first bytes: a long recording that is named by mistake should not be read whole."""
    with path.open("rb") as file:
        return file.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE


def _from_record(record: records.Record) -> StoredDetector:
    meta, arrays = record
    streams = {}
    for name, stream in meta["streams"].items():
        own = record.below(f"streams/{name}/")
        cohorts = Cohorts(own.pop("cohort_genuine"), own.pop("cohort_spoof"), stream["cohort_size"])
        probe = arrays.get(f"probes/{name}")
        streams[name] = StoredStream(stream["feature"], stream["classifier"], own, cohorts, probe)
    threshold, device = meta["threshold"], None
    if figures := meta.get("device"):
        threshold = figures.pop("trained_threshold")
        device = StoredDevice(
            threshold=meta["threshold"],
            lowest_rate=figures.pop("lowest_rate"),
            figures=figures,
            familiarity=_familiarity_in(arrays, "device/familiarity"),
            spoof_scores=arrays["device/spoof_scores"],
        )
    return StoredDetector(
        system=System(**meta["system"]),
        streams=streams,
        preparation=Preparation(**meta["preparation"]),
        channel=meta["channel"],
        calibration=Calibration(**meta["calibration"]),
        threshold=threshold,
        dev_spoof_scores=arrays["dev_spoof_scores"],
        max_top_band_drop=meta["max_top_band_drop"],
        familiarity=_familiarity_in(arrays, "familiarity") if "familiarity/limit" in arrays else None,
        corpus=meta["corpus"],
        synthetic=meta["synthetic"],
        dev_figures=meta["dev"],
        dev_genuine_scores=arrays.get("dev_genuine_scores"),
        device=device,
    )


def _from_version_1(record: records.Record) -> None:
    meta = record.meta
    meta["preparation"] = {"sample_rate": meta.pop("sample_rate"), "trim": meta.pop("trim")}
    meta["channel"] = None
    for stream in meta["streams"].values():
        stream["feature"].pop("model", None)  # a user's feature named its model, as `classifier` still does


_MIGRATIONS = {1: _from_version_1}  # each changes a record of that version into one of the next
