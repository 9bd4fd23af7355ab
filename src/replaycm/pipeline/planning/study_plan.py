"""What planning writes down for a study's last job."""

from dataclasses import dataclass
from typing import Any

from replaycm.results.study.runs import RunKey


@dataclass(frozen=True)
class StudyPlan:
    keys: list[RunKey]
    corpora: list[str]  # their titles
    notices: list[str]
    config: dict[str, Any]
