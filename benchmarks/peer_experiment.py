"""The four GMM systems as a two-process script of the peers. Prints its own time, after warm-up."""

import sys
import time
from multiprocessing import Pool
from pathlib import Path

import numpy as np

import replaycm
from benchmarks import peers
from benchmarks.measuring import CORES, ONE_SIZE, utterances


def extract(path: str) -> dict[str, np.ndarray]:
    samples = replaycm.read_audio(path)  # soundfile, and so librosa.load, cannot read all official files
    return {name: feature(samples) for name, feature in peers.FEATURES.items()}


def likelihoods(train: np.ndarray, trials: list[np.ndarray], scale: np.ndarray) -> np.ndarray:
    model = peers.gmm(**ONE_SIZE).fit(train / scale)
    return np.array([model.score(frames / scale) for frames in trials])


def main(corpus: str) -> None:
    table = utterances(Path(corpus))
    extract(table.path[0])
    start = time.perf_counter()
    with Pool(CORES) as pool:
        features = pool.map(extract, table.path, chunksize=8)
        trials, tasks = table[table.subset != "train"], []
        for name in peers.FEATURES:
            classes = [
                np.concatenate(
                    [
                        features[row][name]
                        for row in table.index[(table.subset == "train") & (table.label == label)]
                    ]
                )
                for label in ("genuine", "spoof")
            ]
            scale = np.concatenate(classes).std(axis=0)
            tasks += [(frames, [features[row][name] for row in trials.index], scale) for frames in classes]
        results = pool.starmap(likelihoods, tasks, chunksize=1)
    genuine, evaluation = (trials.label == "genuine").to_numpy(), (trials.subset == "eval").to_numpy()
    for name, scores in zip(peers.FEATURES, np.subtract(results[::2], results[1::2]), strict=True):
        print(name, 100 * replaycm.eer(scores[genuine & evaluation], scores[~genuine & evaluation]))
    print("seconds", time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
