"""`replaycm calibrate`."""

import sys
from pathlib import Path

from replaycm.cli.loading import load_detector
from replaycm.detector.calibration import calibrate


def main(
    detector: str,
    genuine: list[Path],
    spoof: list[Path] | None,
    output: Path,
    channel: int | None,
    trust_code: bool,
) -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # for any file name
    original = load_detector(detector, trust_code=trust_code)
    print(calibrate(original, genuine=genuine, spoof=spoof, output=output, channel=channel).summary)
    print(f"Wrote {output}. Give it to replaycm score in place of {detector}.")
