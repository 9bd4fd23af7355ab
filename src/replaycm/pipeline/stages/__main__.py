"""Run one job: `python -m replaycm.pipeline.stages STAGE --NAME VALUE... --output PATH`.

Each flag is a parameter of the stage's `run`, which gets it as its annotation says:

- an input as a `Path`, or else loaded as that record; `list` or `Iterator` for several, `| None` for at most
  one;
- a param from its JSON;
- `threads` and `output` as they are. A stage without `output` returns a record, which is saved there;
- `checkpoint`, a path beside the output for a long job to resume from. It is removed when the job succeeds.
"""

import gc
import json
import os
import resource
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

from replaycm.support.atomic import CHECKPOINT, atomically
from replaycm.support.errors import InputError, errors_in
from replaycm.support.exits import job_errors
from replaycm.support.process import tune_memory

if TYPE_CHECKING:
    from replaycm.pipeline.keys.recipe import Recipe

BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def run_job(
    stage: str, recipe: "Recipe", output: Path, threads: int = 1, moved: Mapping[str, Path] | None = None
) -> None:
    """`moved` says where the inputs lie that are not in the cache."""
    from replaycm.pipeline.cache import save
    from replaycm.support.serialising import restored

    recipe.check_nothing_changed()
    run = import_module(f"replaycm.pipeline.stages.{stage}").run
    kinds = get_type_hints(run)
    arguments = {
        name: _loaded(kinds[name], [Path((moved or {}).get(path, path)) for path in paths])
        for name, paths in recipe.input.items()
    }
    arguments |= {name: restored(kinds[name], json.loads(text), {}) for name, text in recipe.params.items()}
    checkpoint = output.with_suffix(CHECKPOINT)
    with atomically(output) as partial:
        extras = {"threads": threads, "output": partial, "checkpoint": checkpoint}
        with errors_in(f"in the stream {recipe.stream}" if recipe.stream else ""):
            record = run(**arguments, **{name: value for name, value in extras.items() if name in kinds})
        if "output" not in kinds:
            save(partial, record)
        recipe.check_nothing_changed()
    checkpoint.unlink(missing_ok=True)


def _loaded(kind: Any, paths: list[Path]) -> Any:
    from replaycm.pipeline.cache import load

    container = get_origin(kind)
    item = get_args(kind)[0] if container else kind
    items = (path if item is Path else load(item, path) for path in paths)
    if container is Iterator:
        return items
    return list(items) if container is list else next(items, None) if container is UnionType else next(items)


def _flags(words: list[str]) -> dict[str, list[str]]:
    flags: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            values = flags[word[2:].replace("-", "_")] = []
        else:
            values.append(word)
    return flags


def main(stage: str, *words: str) -> None:
    # Before NumPy loads: float32 products change bits with the number of threads.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    gc.set_threshold(100_000)  # imports make many objects and no garbage, so collecting would waste time
    tune_memory()
    with job_errors():
        from replaycm.pipeline.keys.recipe import Recipe

        flags = _flags(list(words))
        (output,), (threads,) = map(Path, flags.pop("output")), flags.pop("threads", ["1"])
        recipe = Recipe.read(output.stem)
        keyed = recipe.input | {name: [text] for name, text in recipe.params.items()}
        if differing := sorted(name for name in {*flags, *keyed} if flags.get(name) != keyed.get(name)):
            raise InputError(
                f"The rule gives {stage} another {' and '.join(differing)} than its output's key stands for. "
                "Change the settings or the function beside the rule, and pass on all that it names."
            )
        run_job(stage, recipe, output, int(threads))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"Done in {usage.ru_utime + usage.ru_stime:.2f} s of processor time, at most {megabytes:.0f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
