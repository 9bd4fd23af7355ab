# A cached file is results/cache/STAGE/KEY.h5, where the key is a hash of all that decides its content.
# The function above each rule gives that path, from the paths of the stages before it: these calls are the
# graph. The rule gets the same inputs and params back from the key, and hands them to its stage's module.
from functools import cache, partial

from replaycm.pipeline.planning import file_sizes
from replaycm.pipeline.planning import resources as job_needs
from replaycm.pipeline.lists import Speakers

JOBS = RUN.jobs


wildcard_constraints:
    cache_key="[0-9a-f]{16}",


@cache
def labels_path(subset):
    return JOBS.listed(subset.labels)


@cache
def speakers_path(subset):
    return JOBS.listed(Speakers(subset.trials.ids, subset.trials.speakers))
