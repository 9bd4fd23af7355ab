"""Opening the detector that a command names."""

import sys

from replaycm.detector.scoring import Detector
from replaycm.detector.shipped import is_shadowed


def load_detector(name: str, *, trust_code: bool, false_alarm_rate: float | None = None) -> Detector:
    if is_shadowed(name):
        print(f"Using the file ./{name}, and not the detector that comes with replaycm.", file=sys.stderr)
    detector = Detector.load(name, false_alarm_rate=false_alarm_rate, trust_code=trust_code)
    if detector.info["synthetic"]:
        print("Warning: this detector was trained on synthetic audio and is no protection.", file=sys.stderr)
    return detector
