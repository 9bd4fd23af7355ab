"""Who speaks in each demo utterance, and through which devices it is replayed. The id alone decides."""

from typing import NamedTuple

_PREFIXES = {"train": "T", "dev": "D", "eval": "E"}
_SUBSETS = {prefix: subset for subset, prefix in _PREFIXES.items()}
_SPEAKERS = {"train": range(1, 11), "dev": range(11, 19), "eval": range(19, 43)}
# So many in so many are genuine. Train and dev follow ASVspoof 2017; its eval has too few for a small demo.
_GENUINE_SHARE = {"train": (1, 2), "dev": (4, 9), "eval": (1, 3)}


class Replay(NamedTuple):
    environment: str
    playback: str
    recording: str


_REPLAYS = {
    "train": "E01-P01-R01 E02-P02-R02 E03-P03-R03 E01-P04-R02 E02-P05-R01 E03-P02-R03",
    "dev": "E01-P01-R01 E04-P03-R02 E02-P06-R04 E05-P04-R03 E04-P07-R01 E03-P05-R04 E05-P02-R02",
    "eval": "E02-P02-R02 E06-P08-R05 E07-P09-R01 E03-P10-R06 E08-P01-R03 E06-P11-R02 "
    "E01-P04-R02 E07-P06-R05 E08-P12-R04 E04-P03-R06 E05-P05-R05",
}


class Role(NamedTuple):
    speaker: str
    replay: Replay | None  # None for genuine speech


def utterance_id(subset: str, index: int) -> str:
    return f"demo_{_PREFIXES[subset]}_{index + 1:07d}"


def role_of(utterance: str) -> Role:
    _, prefix, number = utterance.split("_")
    subset, index = _SUBSETS[prefix], int(number) - 1
    part, whole = _GENUINE_SHARE[subset]
    # Classes interleave, and each takes the speakers in turn, so a subset of any size is balanced.
    genuine_before = -(-index * part // whole)
    is_genuine = genuine_before * whole < (index + 1) * part
    turn = genuine_before if is_genuine else index - genuine_before
    speakers = _SPEAKERS[subset]
    speaker = f"S{speakers[turn % len(speakers)]:02d}"
    if is_genuine:
        return Role(speaker, None)
    replays = _REPLAYS[subset].split()
    rounds, seat = divmod(turn, len(speakers))  # each round, a speaker moves on to the next configuration
    return Role(speaker, Replay(*replays[(rounds + seat) % len(replays)].split("-")))
