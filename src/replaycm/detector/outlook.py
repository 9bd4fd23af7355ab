"""Telling the user what to expect of a calibrated copy."""

from collections.abc import Mapping
from statistics import median_low

from replaycm.detector.examples import Examples
from replaycm.detector.file import StoredDetector
from replaycm.support.errors import OFFENDERS_SHOWN

POOR_RATE = 0.2


def outlook(copy: StoredDetector, examples: Examples, *, is_repeat: bool) -> str:
    device = copy.device
    assert device
    live, replays, misses, false_alarms = (
        device.figures[name] for name in ("genuine", "spoof", "misses", "false_alarms")
    )
    score_of = [(example, median_low(example.scores)) for example in examples.kept]
    rejected = [one.name for one, score in score_of if one.genuine and score <= device.threshold]
    accepted = [one.name for one, score in score_of if not one.genuine and score > device.threshold]
    lines = [
        f"Calibrated on {live:,} live recordings and {f'{replays:,}' if replays else 'no'} replays. "
        f"The threshold moves from {copy.threshold:.2f} to {device.threshold:.2f}.",
        f"Misses (live speech rejected): expect {_rate(misses)}.",
    ]
    if replays:
        lines.append(
            f"False alarms (replays accepted): expect {_rate(false_alarms)}, from such loudspeakers."
        )
    else:
        lines.append(
            "False alarms (replays accepted): cannot be measured without replays; add some with --spoof. "
            f"If the classes lie about as far apart as on dev, {_rate(false_alarms)}, but that is a guess."
        )
    lines.append(
        "These are estimates, for speakers, rooms and lengths like those given. More recordings narrow them."
    )
    if is_repeat:
        lines.append("This replaces the detector's earlier calibration, whose recordings no longer count.")
    if 2 * sum(one.genuine and score <= copy.threshold for one, score in score_of) > live:
        lines.append(
            "Warning: as trained, the detector takes most of the live recordings for replays. Make sure that "
            "they are live, and test the copy with replays, which it may now accept."
        )
    if replays and max(misses["expected"], false_alarms["expected"]) > POOR_RATE:
        lines.append(
            "Warning: these recordings do not show that the detector works on this device. Give more, or "
            "train a detector on its audio."
        )
    lines += _listing("Live, but below the new threshold", rejected)
    lines += _listing("Replayed, but above the new threshold", accepted)
    lines += _listing("Left out", examples.left_out)
    return "\n".join(lines)


def _rate(rate: Mapping[str, float]) -> str:
    expected, low, high = (100 * rate[name] for name in ("expected", "low", "high"))
    # No few recordings can vouch for less than 0.1%.
    return f"{max(expected, 0.1):.1f}% (90% interval: {low:.1f}% to {max(high, 0.1):.1f}%)"


def _listing(title: str, names: list[str]) -> list[str]:
    rest = [f"and {len(names) - OFFENDERS_SHOWN:,} more"] if len(names) > OFFENDERS_SHOWN else []
    return [f"{title}:", *(f"  {name}" for name in names[:OFFENDERS_SHOWN] + rest)] if names else []
