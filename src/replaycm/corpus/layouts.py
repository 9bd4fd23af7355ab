"""The official ASVspoof layouts: what their files are called, and what their protocols' columns hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """Names are patterns in `subset` and `role` (trn or trl). Text files may end in a further `.txt`."""

    kind: str
    title: str
    protocol: str
    audio_folder: str
    extension: str
    columns: tuple[str, ...]  # "" for one that is unused
    unlabelled_columns: tuple[str, ...]  # of the eval list that participants were given
    published_sizes: dict[str, int]
    eval_key: str = ""
    verification_scores: str = ""

    def protocol_name(self, subset: str) -> str:
        return self.protocol.format(subset=subset, role="trn" if subset == "train" else "trl")


def _asvspoof2017(version: int, prefix: str, train: int, eval_key: str = "") -> Layout:
    return Layout(
        kind=f"asvspoof2017-v{version}",
        title=f"ASVspoof 2017, version {version}",
        protocol=prefix + "_{subset}.{role}",
        audio_folder=prefix + "_{subset}",
        extension=".wav",
        columns=("utterance", "label", "speaker", "phrase", "environment", "playback", "recording"),
        unlabelled_columns=("utterance", "phrase"),
        published_sizes={"train": train, "dev": 1710, "eval": 13306},
        eval_key=eval_key,
    )


def _asvspoof2019(access: str, environment: str, **published_sizes: int) -> Layout:
    return Layout(
        kind=f"asvspoof2019-{access.lower()}",
        title=f"ASVspoof 2019 {access}",
        protocol=f"ASVspoof2019.{access}.cm.{{subset}}.{{role}}",
        audio_folder=f"ASVspoof2019_{access}_{{subset}}",
        extension=".flac",
        columns=("speaker", "utterance", environment, "attack", "label"),
        unlabelled_columns=("speaker", "utterance"),
        published_sizes=published_sizes,
        verification_scores=f"ASVspoof2019.{access}.asv.{{subset}}.gi.trl.scores",
    )


ASVSPOOF2017_V2 = _asvspoof2017(2, "ASVspoof2017_V2", train=3014)
LAYOUTS = (
    _asvspoof2017(1, "ASVspoof2017", train=3016, eval_key="ASVspoof2017_eval_v2_key.trl"),
    ASVSPOOF2017_V2,
    _asvspoof2019("PA", "environment", train=54000, dev=29700, eval=134730),
    _asvspoof2019("LA", "", train=25380, dev=24844, eval=71237),
)
