"""Miniature corpora in the official layouts, with the demo's audio."""

from pathlib import Path

import av
import numpy as np
import soundfile

from replaycm.corpus.demo.roles import role_of, utterance_id
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.corpus.demo.table import demo_corpus

KINDS = ("asvspoof2017-v1", "asvspoof2017-v2", "asvspoof2019-pa", "asvspoof2019-la")
OTHER_KINDS = ("asvspoof2019-real", "asvspoof2021-pa", "remasc")
SUBSETS = ("train", "dev", "eval")
SIZE = 12
RATE = 16000


def build_layout(kind: str, folder: Path) -> Path:
    """Write a corpus of `SIZE` utterances a subset into `folder`, and return `folder`."""
    if kind in OTHER_KINDS:
        (_write_real, _write_2021, _write_remasc)[OTHER_KINDS.index(kind)](Path(folder))
        return Path(folder)
    assert kind in KINDS
    year, variant = kind.split("-")
    for subset in SUBSETS:
        (_write_2017 if year == "asvspoof2017" else _write_2019)(Path(folder), variant.upper(), subset)
    return Path(folder)


def _write_2017(folder, version, subset):
    prefix = "ASVspoof2017_V2" if version == "V2" else "ASVspoof2017"
    rows = []
    for index in range(SIZE):
        name = f"{subset[0].upper()}_{1000001 + index}.wav"
        role = _record(folder / f"{prefix}_{subset}" / name, subset, index)
        label = "spoof" if role.replay else "genuine"
        rows.append([name, label, f"M00{role.speaker[1:]}", f"S0{index % 3 + 1}", *(role.replay or "---")])
    protocol = f"{prefix}_{subset}.{'trn' if subset == 'train' else 'trl'}"
    if version == "V2":
        _write_rows(folder / "protocol_V2" / f"{protocol}.txt", rows)
    elif subset != "eval":
        _write_rows(folder / "protocol" / protocol, rows)
    else:
        unkeyed = f"E_{1000001 + SIZE}.wav"
        _record(folder / f"{prefix}_eval" / unkeyed, subset, SIZE)
        _write_rows(folder / "protocol" / protocol, [*([row[0], row[3]] for row in rows), [unkeyed, "S01"]])
        _write_rows(folder / "protocol" / "ASVspoof2017_eval_v2_key.trl.txt", [row[:2] for row in rows])


def _write_2019(folder, access, subset):
    prefix, dotted = f"ASVspoof2019_{access}", f"ASVspoof2019.{access}"
    audio = folder / f"{prefix}_{subset}" / "flac"
    attacks = ("AA", "BC", "CB") if access == "PA" else ("A01", "A02", "A03")
    rows = []
    for index in range(SIZE):
        name = f"{access}_{subset[0].upper()}_{index + 1:07d}"
        role = _record(audio / f"{name}.flac", subset, index)
        environment = ("aaa", "bca")[index // 2 % 2] if access == "PA" else "-"
        attack, label = (attacks[index // 2 % 3], "spoof") if role.replay else ("-", "bonafide")
        rows.append([f"{access}_00{role.speaker[1:]}", name, environment, attack, label])
    protocol = f"{dotted}.cm.{subset}.{'trn' if subset == 'train' else 'trl'}.txt"
    _write_rows(folder / f"{prefix}_cm_protocols" / protocol, rows)
    if subset == "train":
        return

    enrolment = f"{access}_{subset[0].upper()}_A0000001"
    _record(audio / f"{enrolment}.flac", subset, SIZE)
    listing = folder / f"{prefix}_asv_protocols" / f"{dotted}.asv.{subset}.male.trn.txt"
    _write_rows(listing, [[rows[0][0], enrolment]])
    rng = np.random.default_rng(len(subset))
    trials = [("bonafide", "target", 12), ("bonafide", "nontarget", -12), (attacks[0], "spoof", 6)]
    scores = [[source, kind, f"{x:.5f}"] for source, kind, mean in trials for x in rng.normal(mean, 8, 40)]
    _write_rows(folder / f"{prefix}_asv_scores" / f"{dotted}.asv.{subset}.gi.trl.scores.txt", scores)


def _write_real(folder):
    folder /= "ASVspoof2019_PA_real"
    rows = [["speaker", "file", *(f"detail {letter}" for letter in "abcdefghij"), "key"]]
    for index in range(SIZE):
        name = f"PA_R_{index + 1:07d}"
        role = _record(folder / "flac" / f"{name}.flac", "eval", index)
        rows.append([role.speaker, name, "large room", *"-" * 9, "spoof" if role.replay else "bonafide"])
    _write_rows(folder / "ASVspoof2019.PA.real.cm.eval.trl.txt", rows, "\t")


def _write_2021(folder):
    """`SIZE` trials of the eval phase and three of each other, unpacked into seven folders."""
    rng = np.random.default_rng(2021)
    rows, trials, scores = [], [], []
    for index, phase in enumerate(["eval"] * SIZE + ["progress", "hidden"] * 3):
        name = f"PA_E_{1000001 + index}"
        audio = folder / f"part{index % 7:02d}" / "ASVspoof2021_PA_eval" / "flac"
        role = _record(audio / f"{name}.flac", "eval", index)
        speaker, room = f"PA_00{role.speaker[1:]}", [f"R{index % 2 + 1}", "M1"]
        room += ["d3", "r5", "m2", "s3", "c2"] if role.replay else ["D3", *"----"]
        rows.append([speaker, name, *room, "spoof" if role.replay else "bonafide", "notrim", phase])
        claims = (
            [(speaker, "spoof", 6)]
            if role.replay
            else [(speaker, "target", 12), ("PA_0999", "nontarget", -12)]
        )
        for claimed, kind, mean in claims:
            trials.append([claimed, name, *room, kind, "notrim", phase])
            scores.append([claimed, name, f"{rng.normal(mean, 4):.5f}"])
    listing = folder / "part00" / "ASVspoof2021_PA_eval" / "ASVspoof2021.PA.cm.eval.trl.txt"
    _write_rows(listing, [row[1:2] for row in rows])
    _write_rows(folder / "keys/PA/CM/trial_metadata.txt", rows)
    _write_rows(folder / "keys/PA/ASV/trial_metadata.txt", trials)
    _write_rows(folder / "keys/PA/ASV/ASVTorch_Kaldi/score.txt", scores[::-1])


def _write_remasc(folder):
    """Four speakers in core and two in eval, and in each a source recording, which has no file here."""
    for part, subset, first, size in [("core", "train", 2, 2 * SIZE), ("eval", "eval", 11, SIZE)]:
        rows = [[1000000 + first, 1, first, 1, -1, 1, -1, -1]]
        for index in range(size):
            name, array = 1000000 + 1000 * first + index, index // 2 % 4 + 1
            rate, channels = (RATE, 7) if array == 4 else (44100, 2)
            role = _record(folder / part / "data" / f"{name}.wav", subset, index, rate, channels)
            replay = [1, index % 3 + 1] if role.replay else [-1, -1]
            rows.append([name, 3 if role.replay else 2, first + index // 6, 2, 11, *replay, array])
        padded = [[*(f"{cell:10d}" for cell in row), "5.000000e-01"] for row in rows]
        _write_rows(folder / part / "meta.csv", padded, ",")


def _record(path, subset, index, rate=RATE, channels=1):
    utterance = utterance_id(subset, index)
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = synthesise(utterance, seed=0, seconds=0.5, sample_rate=rate)
    spaced = np.column_stack([np.roll(samples, 5 * channel) for channel in range(channels)])
    soundfile.write(path, spaced, rate, "PCM_16")
    return role_of(utterance)


def encode(path, samples, rate):
    """As a phone writes it: AAC for .m4a, else Opus."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("aac" if path.suffix == ".m4a" else "libopus", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def _write_rows(path, rows, separator=" "):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(separator.join(row) + "\n" for row in rows))


def write_corpus(folder, table_name="own.csv"):
    """A small corpus of a user's own, with its table."""
    table = demo_corpus(train=24, dev=24, eval=24, seed=1).utterances
    table["path"] = [f"café audio/{name}.flac" for name in table.utterance]
    (folder / "café audio").mkdir(parents=True)
    for name, path in zip(table.utterance, table.path, strict=True):
        soundfile.write(folder / path, synthesise(name, seed=1, seconds=0.6, sample_rate=16000), 16000)
    table.to_csv(folder / table_name, index=False)
    return table
