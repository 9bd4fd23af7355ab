"""One shard of a test set, from its recordings to every stream's scores, with no audio or features kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replaycm.audio.cues import Audit
from replaycm.pipeline.audio_shards import AudioNotes, AudioShard
from replaycm.pipeline.cache import load, save
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.scratch import scratch_folder
from replaycm.pipeline.stages.__main__ import run_job
from replaycm.pipeline.stages.scores import RawScores
from replaycm.support.atomic import remove


@dataclass(frozen=True)
class ScoredShard(Audit, RawScores):
    """Later stages read it as one of its bases, or for its notes. The scores have a column a stream."""

    notes: AudioNotes


def run(
    cached: list[Path], steps: list[str], audio: str, audit: str, scores: list[str], output: Path
) -> None:
    """`steps` are the outputs of other stages' jobs, which run in this order, and `cached` is what they read.

    The rest name the steps whose results are kept.
    """
    recipes = [Recipe.read(Path(step).stem) for step in steps]
    last_reader = {path: recipe for recipe in recipes for paths in recipe.input.values() for path in paths}
    with scratch_folder(output) as folder:
        places = {step: folder / Path(step).name for step in steps}
        for step, recipe in zip(steps, recipes, strict=True):
            run_job(Path(step).parent.name, recipe, places[step], moved=places)
            if step == audio:
                notes = AudioShard(places[step]).notes
            for earlier in steps:
                if last_reader.get(earlier) is recipe:
                    remove(places[earlier])
        columns = np.hstack([load(RawScores, places[step]).scores for step in scores])
        save(output, ScoredShard(**vars(load(Audit, places[audit])), scores=columns, notes=notes))
