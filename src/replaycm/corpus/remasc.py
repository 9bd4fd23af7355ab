"""Read ReMASC: `core` and `eval`, each with a `meta.csv` and its recordings in `data`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.contents import Contents, beginning
from replaycm.corpus.options import Split
from replaycm.corpus.splitting import Unsplit, complete_subsets
from replaycm.corpus.text import read_text, repeats, without_header
from replaycm.corpus.utterances import Columns, Corpus, selected_rows, utterance_table
from replaycm.support.errors import InputError, refuse

TITLE = "ReMASC"
_SUBSETS = {"core": "train", "eval": "eval"}
_PUBLISHED_SIZES = {"core": 6331 + 17175, "eval": 2118 + 14162}
_GROUPINGS = ("speaker", "environment", "position", "source_recorder", "playback_device", "array")
_FORM = f"`id, type, {', '.join(_GROUPINGS)}, seconds`"
_TYPES = {"1": "", "2": "genuine", "3": "spoof"}  # 1 is the attacker's own recording, which is no trial
_RECORD = re.compile(rb'(-?\d+[ ",;\t|]+){8}\d')


def find_keys(contents: Contents) -> dict[str, Path]:
    starts = {path: beginning(path) for path in contents.all("meta.csv") if path.is_file()}
    keys = [path for path, start in starts.items() if not start or _RECORD.search(start)]
    found = {
        part: contents.only([key for key in keys if key.parent.name.lower() == part], f"{part}/meta.csv")
        for part in _SUBSETS
    }
    return {part: key for part, key in found.items() if key}


def read_remasc(
    contents: Contents, split: Split | None, earlier: Mapping[str, str], *, for_testing: bool
) -> Corpus:
    """Core, from which `split` takes a dev subset, and eval; or, `for_testing`, eval alone."""
    keys = find_keys(contents)
    wanted = ["eval"] if for_testing else list(_SUBSETS)
    notices = [f"There is no {part}/meta.csv." for part in wanted if part not in keys]
    if for_testing:
        *_, last = keys
        keys = {last: keys[last]}
        reason = ", as in published figures" if last == "eval" else ""
        notices.append(f"Only the {last} set of {TITLE} is scored{reason}.")
    parts = [
        _read_key(key, part, "eval" if for_testing else _SUBSETS[part], notices) for part, key in keys.items()
    ]
    columns = {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    ids = columns["utterance"]
    refuse(
        [ids[row] for row, _ in repeats(ids)],
        f"{contents.folder}: the same recording is in core and eval",
        "use the keys as they were published",
    )
    if split:
        recordings = Unsplit(contents.folder, ids, columns["label"], columns["speaker"], ids)
        notices += complete_subsets(columns, recordings, split, earlier)
    table, rates = utterance_table(columns), frozenset({16000, 44100})
    return Corpus(table, "remasc", TITLE, notices=notices, official=True, stored_rates=rates, channel=1)


def _read_key(key: Path, part: str, subset: str, notices: list[str]) -> Columns:
    sheet = without_header(key, read_text(key), _is_record, _FORM)
    if len(sheet.columns) != len(_GROUPINGS) + 3:
        raise InputError(f"{key} has {len(sheet.columns)} columns; write each line as {_FORM}")
    names, types, *groupings, _ = sheet.columns
    ids, audio = fields.unique_ids(sheet, names), key.parent / "data"
    columns = {
        "utterance": ids,
        "path": [f"{audio}/{name}.wav" for name in ids],
        "label": fields.choices(sheet, types, _TYPES, "type", "write 1, 2 or 3"),
        "subset": [subset] * len(ids),
    }
    columns |= {
        name: fields.conditions(cells, ["-1"]) for name, cells in zip(_GROUPINGS, groupings, strict=True)
    }
    trials = selected_rows(columns, [bool(label) for label in columns["label"]])
    size, published = len(trials["label"]), _PUBLISHED_SIZES[part]
    if not size:
        raise InputError(f"{key} lists no genuine or replayed recording; use the key as it was published")
    if sources := len(ids) - size:
        notices.append(f"{sources:,} source recordings of {part} (type 1) are no trials and are left out.")
    if size != published:
        notices.append(f"The {part} set has {size:,} trials; the published one has {published:,}.")
    return trials


def _is_record(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and cells[0].isdigit()
