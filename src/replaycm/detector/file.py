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


def metadata(detector: StoredDetector) -> dict[str, Any]:
    """Everything but the arrays."""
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
        "threshold": float(detector.threshold),
        "max_top_band_drop": detector.max_top_band_drop,
        "corpus": detector.corpus,
        "synthetic": bool(detector.synthetic),
        "dev": dict(detector.dev_figures),
    }


def to_bytes(detector: StoredDetector) -> bytes:
    """The file's content. Runs each feature that has no probe yet, a user's own included."""
    arrays = {"dev_spoof_scores": np.sort(detector.dev_spoof_scores)}
    for name, stream in detector.streams.items():
        arrays |= {f"streams/{name}/{key}": values for key, values in stream.model_arrays.items()}
        arrays[f"streams/{name}/cohort_genuine"] = stream.cohorts.genuine
        arrays[f"streams/{name}/cohort_spoof"] = stream.cohorts.spoof
        arrays[f"probes/{name}"] = _probe_of(stream, detector.preparation)
    if detector.familiarity:
        arrays |= {
            f"familiarity/{name}": np.atleast_1d(values)
            for name, values in vars(detector.familiarity).items()
        }
    record = records.Record(metadata(detector), dict(sorted(arrays.items())))
    return records.to_bytes(record, **{FORMAT_ATTRIBUTE: FORMAT_VERSION})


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
        raise InputError(f"{path}: there is no such file. Name a results/NAME/detector.h5.")
    try:
        # From memory, since HDF5 refuses a file that this process has open with other options.
        with h5py.File(io.BytesIO(_content_if_hdf5(path)), "r") as file:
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


def _content_if_hdf5(path: Path) -> bytes:
    """A long recording that is named by mistake should not be read whole."""
    with path.open("rb") as file:
        start = file.read(len(HDF5_SIGNATURE))
        return start + file.read() if start == HDF5_SIGNATURE else start


def _from_record(record: records.Record) -> StoredDetector:
    meta, arrays = record
    streams = {}
    for name, stream in meta["streams"].items():
        prefix = f"streams/{name}/"
        own = {key.removeprefix(prefix): values for key, values in arrays.items() if key.startswith(prefix)}
        cohorts = Cohorts(own.pop("cohort_genuine"), own.pop("cohort_spoof"), stream["cohort_size"])
        probe = arrays.get(f"probes/{name}")
        streams[name] = StoredStream(stream["feature"], stream["classifier"], own, cohorts, probe)
    familiarity = None
    if "familiarity/limit" in arrays:
        centre, covariance, limit = (
            arrays[f"familiarity/{name}"] for name in ("centre", "covariance", "limit")
        )
        familiarity = Familiarity(centre, covariance, limit.item())
    return StoredDetector(
        system=System(**meta["system"]),
        streams=streams,
        preparation=Preparation(**meta["preparation"]),
        channel=meta["channel"],
        calibration=Calibration(**meta["calibration"]),
        threshold=meta["threshold"],
        dev_spoof_scores=arrays["dev_spoof_scores"],
        max_top_band_drop=meta["max_top_band_drop"],
        familiarity=familiarity,
        corpus=meta["corpus"],
        synthetic=meta["synthetic"],
        dev_figures=meta["dev"],
    )


def _from_version_1(record: records.Record) -> None:
    meta = record.meta
    meta["preparation"] = {"sample_rate": meta.pop("sample_rate"), "trim": meta.pop("trim")}
    meta["channel"] = None
    for stream in meta["streams"].values():
        stream["feature"].pop("model", None)  # a user's feature named its model, as `classifier` still does


_MIGRATIONS = {1: _from_version_1}  # each changes a record of that version into one of the next
