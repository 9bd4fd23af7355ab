"""What the audio of train and dev is like, so that the detector can tell audio that is not."""

from collections.abc import Iterator

import numpy as np

from replaycm.audio.cues import Audit
from replaycm.detector.familiarity import Familiarity
from replaycm.pipeline.lists import Speakers, source_id


def run(audits: Iterator[Audit], speakers: list[Speakers]) -> Familiarity:
    group_of = {
        name: speaker or name for one in speakers for name, speaker in zip(one.ids, one.names, strict=True)
    }
    traits = {name: row for audit in audits for name, row in zip(audit.ids, audit.traits, strict=True)}
    ids = sorted(traits)  # so that the shards' boundaries change no bit
    return Familiarity.fit(
        np.array([traits[name] for name in ids]), [group_of[source_id(name)] for name in ids]
    )
