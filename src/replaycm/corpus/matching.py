"""Match the names in a score file to utterances, where either side may give more of a recording's path."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from replaycm.corpus import fields
from replaycm.corpus.lookup import NO_MATCH, fingerprints, places_of
from replaycm.support.spreadsheet import cell


def match_names(scored: Sequence[str], utterances: Sequence[str]) -> list[int]:
    """The index in `scored` of each utterance, or `NO_MATCH`. No score serves two utterances.

    Equal ids match. So do two of which one is the end of the other's path, if neither has a second partner.
    """
    scored, utterances = fields.utterance_ids(scored), fields.utterance_ids(utterances)
    matches = places_of(fingerprints(utterances), fingerprints(scored)).tolist()
    if NO_MATCH not in matches or len(scored) == len(matches) - matches.count(NO_MATCH):
        return matches
    taken = set(matches)
    scored, utterances = list(map(_plain_path, scored)), list(map(_plain_path, utterances))
    for pairs in (_ends(scored, utterances), _ends(utterances, scored, swapped=True)):
        for score, utterance in pairs:
            if matches[utterance] == NO_MATCH and score not in taken:
                matches[utterance] = score
                taken.add(score)
    return matches


def _ends(paths: Sequence[str], ends: Sequence[str], *, swapped: bool = False) -> list[tuple[int, int]]:
    """Pair each path with the longest of `ends` that it ends in, unless another path ends in that too."""
    rows: dict[str, int] = {}
    for row, end in enumerate(ends):
        rows[end] = NO_MATCH if end in rows else row
    found = []
    for path in paths:
        while path and path not in rows:
            path = path.partition("/")[2]
        found.append(rows.get(path, NO_MATCH))
    claims = Counter(found)
    pairs = ((path, end) for path, end in enumerate(found) if end != NO_MATCH and claims[end] == 1)
    return [(end, path) if swapped else (path, end) for path, end in pairs]


def _plain_path(name: str) -> str:
    """Undo what Windows, macOS, a relative path or our own guard against formulas does to a name."""
    if name[:1] == "'" and cell(name[1:]) == name:
        name = name[1:]
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return "/".join(part for part in name.split("/") if part.strip(".")) if "/" in name else name
