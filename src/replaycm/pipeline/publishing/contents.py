"""Where in the cache each part of a finished experiment lies, by name."""

from dataclasses import dataclass
from typing import Any

from replaycm.pipeline.keys.code_identity import code_identity


@dataclass(frozen=True)
class Contents:
    settings: dict[str, Any]
    tables: str
    fusion: str
    streams: dict[str, str]
    measurements: dict[str, str]  # by subset
    models: dict[str, str]  # by stream, apart from score files
    features: dict[str, dict[str, list[str]]]  # the shards, by stream and subset


def record_code() -> str:
    """A digest of the code that lays these files out. After it changes, they could be misread."""
    return code_identity(["replaycm.pipeline.stages.measure"]).digest
