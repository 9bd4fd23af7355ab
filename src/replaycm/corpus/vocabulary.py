"""The words that people use for classes, subsets and the columns of a table."""

from collections.abc import Mapping
from typing import Any

from replaycm.support.errors import InputError


def _meanings(**words: str) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in [meaning, *listed.split(", ")]}


LABEL_WORDS = _meanings(
    genuine="bonafide, bona fide, bona-fide, bona_fide, real, live, human",
    spoof="spoofed, spoofs, fake, replay, replays, replayed, playback",
)
SUBSET_WORDS = _meanings(
    train="training, trn", dev="development, devel, val, valid, validation", eval="evaluation, test, testing"
)
PHASE_WORDS = {"eval": "eval", "progress": "progress", "hidden": "hidden", "hidden_track": "hidden"}
AMBIGUOUS_LABELS = ("0", "1", "-1", "0.0", "1.0", "true", "false", "yes", "no")

# Where a table has two names for the same thing, the earlier one counts.
ID_COLUMNS = ("utterance", "id", "utterance_id", "utt_id", "utt")
PATH_COLUMNS = ("path", "file", "filename", "file_name", "file name", "filepath", "file_path", "file path")
LABEL_COLUMNS = ("label", "class", "cm-label")
SUBSET_COLUMNS = ("subset", "split", "partition")
SPEAKER_COLUMNS = ("speaker", "speaker_id", "speaker id", "spk")
TABLE_COLUMNS = (*ID_COLUMNS, *PATH_COLUMNS, *LABEL_COLUMNS, *SUBSET_COLUMNS, *SPEAKER_COLUMNS)

# YAML reads yes and on as true, and a spreadsheet may write 1 as 1.0.
_OTHER_SPELLINGS = {"true": ("yes", "on"), "false": ("no", "off"), "0": ("0.0",), "1": ("1.0",)}


def spelling(word: object) -> str:
    return " ".join(str(word).lower().split())


def plain_labels(labels: Mapping[Any, Any]) -> dict[str, str]:
    """A user's mapping, with keys as text in lower case, and genuine or spoof as values."""
    plain: dict[str, str] = {}
    for word, given in labels.items():
        if (meaning := LABEL_WORDS.get(spelling(given))) is None:
            raise InputError(f"Map the label {word} to genuine or spoof, not to {given}")
        if plain.setdefault(spelling(word), meaning) != meaning:
            raise InputError(f"Map the label {word} to one class; letter case makes no difference")
    return plain


def label_meanings(labels: Mapping[Any, Any]) -> dict[str, str]:
    """The usual words for the classes, and a user's own, which win."""
    own = plain_labels(labels)
    respelt = {other: meaning for word, meaning in own.items() for other in _OTHER_SPELLINGS.get(word, ())}
    return LABEL_WORDS | respelt | own
