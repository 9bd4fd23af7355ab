"""Time replaycm beside its peers, or measure the presets. Run it on an otherwise idle machine."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

SPEED = ["release", "experiment", "gmm", "cqcc", "transforms", "lcnn_training", "kernels", "scoring"]
PARTS = [
    *SPEED,
    "larger_experiment",
    "scale",
    "study",
    "edges",
    "growth",
    "presets",
    "other_corpora",
    "general",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a corpus table of real recordings, with speakers")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: {' '.join(SPEED)}")
    parser.add_argument("--folder", type=Path, help="work here, and keep the results")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"  # for both sides; whole runs use two processes
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "librosa", "scikit-learn"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts or SPEED:
            folder = (arguments.folder or Path(scratch)).resolve() / part
            folder.mkdir(parents=True, exist_ok=True)
            import_module(f"benchmarks.{part}").run(arguments.corpus.resolve(), folder)


if __name__ == "__main__":
    main()
