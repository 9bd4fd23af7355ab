import sys
import tracemalloc

import numpy as np
import pytest
from harness import CHECKOUT, run
from sklearn.base import clone
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import check_estimator

from replaycm import GMM, extract, read_audio
from replaycm.models.gmm import sampling, schedule, training
from replaycm.pipeline.shard_files import SelectedFrames, write_shard


def blobs(frames=6000, dimensions=7, seed=0):
    rng = np.random.default_rng(seed)
    centres = 2 * np.random.default_rng(9).standard_normal((12, dimensions))
    return (centres[rng.integers(12, size=frames)] + rng.standard_normal((frames, dimensions))).astype(
        np.float32
    )


def reference(gmm, **options):
    start = {"weights_init": gmm.weights_, "means_init": gmm.means_, "precisions_init": 1 / gmm.covariances_}
    model = GaussianMixture(gmm.n_components, covariance_type="diag", reg_covar=0, **start, **options)
    model.weights_, model.means_, model.precisions_cholesky_ = (
        gmm.weights_,
        gmm.means_,
        gmm.covariances_**-0.5,
    )
    return model


@pytest.mark.parametrize("components", [1, 5, 64])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (np.logspace(-3, 3, 7), 100)])
def test_scores_agree_with_scikit_learn_for_the_same_parameters(components, scale, shift):
    gmm = GMM(components, max_iter=3, random_state=0).fit(blobs().astype(float) * scale + shift)
    frames = 1.5 * blobs(2500, seed=1).astype(float) * scale + shift
    np.testing.assert_allclose(gmm.score_samples(frames), reference(gmm).score_samples(frames), atol=1e-3)
    np.testing.assert_allclose(gmm.predict_proba(frames), reference(gmm).predict_proba(frames), atol=1e-3)
    assert np.mean(gmm.predict(frames) == reference(gmm).predict(frames)) > 0.999


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("frames", "steps"), [(16000, 2), (40000, 20)], ids=["small", "after the samples"])
def test_an_em_step_is_scikit_learns(frames, steps):
    before, after = (
        GMM(13, max_iter=n, tol=0, random_state=0).fit(blobs(frames)) for n in (steps, steps + 1)
    )
    stepped = reference(before, max_iter=1, init_params="random").fit(blobs(frames).astype(float))
    for name in ("weights_", "means_", "covariances_", "lower_bound_"):
        np.testing.assert_allclose(getattr(after, name), getattr(stepped, name), rtol=3e-3, atol=1e-3)


def test_likelihood_rises_and_held_out_likelihood_is_near_scikit_learns():
    gmm = GMM(24, max_iter=15, tol=0, random_state=0).fit(blobs())
    assert gmm.n_iter_ == 15 and np.all(np.diff(gmm.lower_bounds_) > 0)
    peer = GaussianMixture(24, covariance_type="diag", random_state=0).fit(blobs())
    assert gmm.score(blobs(seed=1)) > peer.score(blobs(seed=1)) - 0.05


def test_likelihood_rises_through_the_samples_and_after_them():
    frames = blobs(40000) ** 3  # plain blobs are fitted within five iterations
    fits = [GMM(24, max_iter=steps, tol=0, random_state=0).fit(frames) for steps in (1, 5, 25)]
    assert np.all(np.diff([gmm.score(frames) for gmm in fits]) > 0)
    assert (fits[-1].n_iter_, len(fits[-1].lower_bounds_)) == (25, 6)
    assert np.all(np.diff([*fits[-1].lower_bounds_, fits[-1].score(frames)]) > 0)


def test_samples_fit_real_speech_as_well_as_plain_em(reference_data, monkeypatch):
    paths = sorted((reference_data / "live-speech/commands").glob("**/*.flac"))[:300]
    features = [extract("mfcc", read_audio(path)) for path in paths]
    train, held_out = np.concatenate(features[:240]), np.concatenate(features[240:])
    sampled = GMM(64, tol=0, random_state=0).fit(train)
    monkeypatch.setattr(schedule, "SAMPLED_ITERATIONS", 0)
    plain = GMM(64, tol=0, random_state=0).fit(train)
    assert (len(sampled.lower_bounds_), len(plain.lower_bounds_)) == (1, 20)
    assert sampled.score(held_out) > plain.score(held_out) - 0.05


def test_a_rare_far_cluster_keeps_a_component():
    frames = blobs(100_000)
    frames[50_000:50_200] += 30
    gmm = GMM(16, random_state=0).fit(frames)
    assert gmm.weights_[gmm.means_.min(axis=1) > 20].sum() == pytest.approx(0.002, rel=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_a_plan_has_the_iterations_asked_for_and_ends_on_all_frames(seed):
    iterations, frames, components = np.exp(np.random.default_rng(seed).uniform(0, [5, 20, 9])).astype(int)
    plan = schedule.plan(iterations, frames, components)
    shares = [step.share for step in plan.steps]
    assert len(shares) == iterations and shares == sorted(shares) and plan.k_means
    assert {plan.steps[-1], *plan.steps[19:]} == {schedule.Step()}
    assert all(share == 1 or share * frames > 15.99 * components for share in shares + plan.k_means)


@pytest.mark.parametrize("total", [20_000, 8192 * 30 + 1, 50_000_000])
@pytest.mark.parametrize("share", [0.01, 0.05])
def test_a_sample_is_fresh_and_spread_evenly(total, share):
    rng = np.random.default_rng(0)
    first, second = (
        np.concatenate([part.start + part.rows for part in sampling.sample(total, share, rng)]) for _ in "12"
    )
    assert np.all(np.diff(first) > 0) and first[0] >= 0 and first[-1] < total
    np.testing.assert_allclose(np.histogram(first, 5, (0, total))[0], share * total / 5, rtol=0.06)
    assert np.isin(second, first, kind="table").mean() < 0.15
    assert len(np.unique(first // sampling.CHUNK_FRAMES)) < 310  # of the largest's 6,104


def test_streaming_and_threads_change_no_bit_of_a_sampled_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_CHUNKS", 3)  # so that chunks are skipped, even here
    frames, paths = blobs(60000), [tmp_path / f"{number}.h5" for number in range(6)]
    utterances = [(str(number), part) for number, part in enumerate(np.array_split(frames, 42))]
    for number, path in enumerate(paths):
        write_shard(path, utterances[7 * number : 7 * number + 7])
    held, streamed = (
        training.fit(source, components=8, iterations=6, rng=np.random.default_rng(0), threads=threads)
        for source, threads in ((frames, 1), (SelectedFrames(paths, dict(utterances)), 3))
    )
    assert len(held.likelihoods) == 1
    np.testing.assert_equal(vars(held.mixture), vars(streamed.mixture))


@pytest.mark.parametrize("frames", [6000, 40000])
def test_tol_stops_early(frames):
    gmm = GMM(4, max_iter=200, tol=1e-2, random_state=0).fit(blobs(frames))
    assert gmm.converged_ and gmm.n_iter_ < 30


@pytest.mark.parametrize(
    "frames",
    [
        np.zeros((500, 6)),
        np.full((500, 6), -23.025851, np.float32),
        np.column_stack([blobs(), np.full(6000, 1e6)]),
        np.repeat(blobs(5), 200, axis=0),
        np.vstack([blobs(300), np.zeros((5000, 7))]),
        np.vstack([blobs(), np.full((1, 7), 1e5)]),
        blobs(16),
    ],
    ids=["silence", "floor", "constant column", "repeated", "mostly silence", "outlier", "a frame each"],
)
@pytest.mark.parametrize("sampled", [False, True])
def test_degenerate_frames_stay_finite(frames, sampled):
    train = np.resize(frames, (30000, frames.shape[1])) if sampled else frames
    gmm = GMM(16, max_iter=8, tol=0, random_state=0).fit(train)
    assert np.isfinite(gmm.score_samples(frames)).all() and np.isfinite(gmm.score_samples(frames + 50)).all()
    assert gmm.weights_.sum() == pytest.approx(1) and (gmm.covariances_ > 0).all()


def test_the_seed_alone_decides_the_result():
    frames, gmm = blobs(30000), GMM(32, max_iter=5, random_state=1)
    means = clone(gmm).fit(frames).means_
    assert np.array_equal(means, clone(gmm).set_params(n_jobs=3).fit(frames).means_)
    assert not np.array_equal(means, clone(gmm).set_params(random_state=2).fit(frames).means_)


def test_edited_parameters_are_used():
    gmm = GMM(3, random_state=0).fit(blobs())
    scores = gmm.score_samples(blobs(10))
    gmm.means_ += 1
    np.testing.assert_allclose(gmm.score_samples(blobs(10) + 1), scores, atol=1e-4)


def test_no_frames_by_components_array_is_held():
    frames = blobs(60000)
    GMM(2).fit(frames[:9]).score(frames[:9])  # compiling allocates too
    tracemalloc.start()
    GMM(512, max_iter=1, random_state=0).fit(frames).score_samples(frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60000 * 512 * 4 / 10


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(GMM(2, max_iter=3))


def test_it_fits_and_scores_alike_with_the_compiler_turned_off(tmp_path):
    np.save(tmp_path / "frames.npy", frames := blobs(60))
    code = "import numpy, replaycm; x = numpy.load('frames.npy')\n"
    code += "print(replaycm.GMM(2, max_iter=2, random_state=0).fit(x).score(x))"
    done = run(
        [sys.executable, "-c", code], cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src"), NUMBA_DISABLE_JIT="1"
    )
    assert float(done.stdout) == pytest.approx(
        GMM(2, max_iter=2, random_state=0).fit(frames).score(frames), abs=1e-3
    )
