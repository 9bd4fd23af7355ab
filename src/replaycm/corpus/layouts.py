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
    published_sizes: dict[str, int]  # by subset
    eval_key: str = ""  # labels that came apart from the list of trials
    verification_scores: str = ""

    @property
    def trainable(self) -> bool:
        return "train" in self.published_sizes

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
ASVSPOOF2019_PA = _asvspoof2019("PA", "environment", train=54000, dev=29700, eval=134730)
ASVSPOOF2019_REAL = Layout(
    kind="asvspoof2019-real",
    title="ASVspoof 2019 real PA",
    protocol="ASVspoof2019.PA.real.cm.{subset}.{role}",
    audio_folder="ASVspoof2019_PA_real",
    extension=".flac",
    columns=("", "utterance", *[""] * 10, "label"),
    unlabelled_columns=("", "utterance"),
    published_sizes={"eval": 2700},
)
ASVSPOOF2021_PA = Layout(
    kind="asvspoof2021-pa",
    title="ASVspoof 2021 PA",
    protocol="ASVspoof2021.PA.cm.{subset}.{role}",
    audio_folder="ASVspoof2021_PA_eval",
    extension=".flac",
    columns=(
        *("speaker", "utterance", "room", "microphone", "distance"),
        *("attacker_room", "attacker_microphone", "replay_device", "attacker_distance"),
        *("label", "trim", "phase"),
    ),
    unlabelled_columns=("utterance",),
    published_sizes={"eval": 721332},
)
PHASE_SIZES_2021 = {"eval": 721332, "progress": 87048, "hidden": 134730}
LAYOUTS = (
    _asvspoof2017(1, "ASVspoof2017", train=3016, eval_key="ASVspoof2017_eval_v2_key.trl"),
    ASVSPOOF2017_V2,
    ASVSPOOF2019_PA,
    _asvspoof2019("LA", "", train=25380, dev=24844, eval=71237),
    ASVSPOOF2019_REAL,
    ASVSPOOF2021_PA,
)
