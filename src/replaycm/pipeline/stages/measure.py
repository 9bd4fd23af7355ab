"""Every system on dev or on one test set. This is the first stage to see a test set's labels."""

from collections.abc import Iterator

from replaycm.corpus.utterances import VerificationFiles
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems, StreamScores
from replaycm.metrics.costs import tandem_costs
from replaycm.pipeline.stages.scores import RawScores, gathered
from replaycm.results.measurement import Measurement, measure
from replaycm.results.trials import ScoredTrials, Trials


def run(
    fusion: FittedSystems,
    streams: list[FittedStream],
    scores: Iterator[RawScores],
    scored_shards: Iterator[RawScores],
    scored_streams: list[str],
    trials: Trials,
    is_dev: bool,
    verification: VerificationFiles | None,
) -> Measurement:
    """`scores` has one stream's shards after another's. Dev's are in `streams` already.

    Those of `scored_streams` are the columns of `scored_shards` instead.
    """
    by_name, count = dict(zip(fusion.streams, streams, strict=True)), len(trials.ids)
    if is_dev:
        own = {
            name: StreamScores(*(values[:count] for values in stream.dev)) for name, stream in by_name.items()
        }
        scored = ScoredTrials(
            trials, own, {name: values[:count] for name, values in fusion.cross_fitted.items()}
        )
    else:
        raw = {name: gathered(scores, trials.ids)[:, 0] for name in by_name if name not in scored_streams}
        if scored_streams:
            raw |= zip(scored_streams, gathered(scored_shards, trials.ids).T.copy(), strict=True)
        own = {name: stream.normalised(raw[name]) for name, stream in by_name.items()}
        scored = ScoredTrials(trials, own, {})
    tandem = None
    if verification:
        from replaycm.corpus.scores import read_verification_scores  # loads pandas

        tandem = tandem_costs(*read_verification_scores(verification))
    return measure(fusion, scored, tandem)
