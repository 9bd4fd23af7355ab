"""The rows that simulated replay adds to a corpus."""

from collections.abc import Callable
from dataclasses import replace

from replaycm.corpus.utterances import COLUMNS, SIMULATED, Corpus, utterance_table
from replaycm.support.errors import InputError, refuse


def replay_id(original: str) -> str:
    return f"{original}+replay"


def with_replays(corpus: Corpus, loudspeaker_of: Callable[[str], str]) -> Corpus:
    """A spoof for each genuine recording, with its file, speaker and subset.

    An eval subset that has real spoofs stays as it is, so that its figures are about real replay.
    """
    table = corpus.utterances
    if SIMULATED in table:
        raise InputError(f"{corpus.title}: simulate_replay needs the column name {SIMULATED}. Rename yours.")
    is_eval, is_spoof = table["subset"] == "eval", table["label"] == "spoof"
    spared = is_eval & (is_eval & is_spoof).any()
    originals = table[(table["label"] == "genuine") & ~spared]
    ids = list(map(replay_id, originals["utterance"]))
    refuse(
        sorted(set(ids) & set(table["utterance"])),
        f"{corpus.title}: simulate_replay needs these ids for its replays",
        "rename those recordings",
    )
    added = {name: originals[name].tolist() for name in COLUMNS} | {
        "utterance": ids,
        "label": ["spoof"] * len(ids),
        SIMULATED: list(map(loudspeaker_of, ids)),
    }
    own = {name: cells.tolist() for name, cells in table.items()} | {SIMULATED: [""] * len(table)}
    columns = {name: cells + added.get(name, [""] * len(ids)) for name, cells in own.items()}
    notice = f"{len(ids):,} spoofs are simulated replays of the genuine recordings. " + (
        "Those in eval are all real."
        if spared.any()
        else "Figures on them say little about real replay: give some under tests."
    )
    return replace(
        corpus,
        utterances=utterance_table(columns),
        notices=[*corpus.notices, notice],
        replayed=frozenset(originals["utterance"]),
    )
