"""Run one recipe: `python -m replaycm.pipeline.jobs KEY THREADS`."""

import gc
import json
import os
import resource
import sys
from importlib import import_module
from pathlib import Path

from replaycm.pipeline.keys import code_is_unchanged, file_digest
from replaycm.pipeline.paths import recipe_path
from replaycm.support.atomic import atomically
from replaycm.support.errors import InputError
from replaycm.support.exits import reported_errors

BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def run(key: str, threads: int) -> None:
    from replaycm.pipeline.cache import Job, seal

    recipe = json.loads(recipe_path(key).read_bytes())
    # Otherwise what the new code or file gives would be cached under the old key.
    if not code_is_unchanged(recipe["code"], recipe["code_stamps"]):
        raise InputError("The code or a library changed while the workflow was running. Run it again.")
    _check_unchanged(recipe["files"])
    stage = import_module(f"replaycm.pipeline.jobs.{recipe['stage']}")
    with atomically(Path(recipe["output"])) as partial:
        stage.run(Job(recipe["inputs"], recipe["lists"], recipe["params"], threads), partial)
        _check_unchanged(recipe["files"])
        if partial.is_dir():
            seal(partial)


def _check_unchanged(digests: dict[str, str]) -> None:
    for path, digest in digests.items():
        if file_digest(Path(path)) != digest:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")


def main(key: str, threads: str) -> None:
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))  # before NumPy loads; see replaycm.support.threads
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    with reported_errors():
        run(key, int(threads))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"Done in {usage.ru_utime + usage.ru_stime:.2f} s of processor time, at most {megabytes:.0f} MB.")
    gc.freeze()  # spares the collection at exit


if __name__ == "__main__":
    main(*sys.argv[1:])
