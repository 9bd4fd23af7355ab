"""The mixture as a scikit-learn estimator."""

from dataclasses import astuple
from numbers import Integral, Real
from typing import Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from replaycm.models.gmm import training
from replaycm.models.gmm.mixture import Mixture
from replaycm.support.threads import single_threaded


class GMM(DensityMixin, BaseEstimator):
    """A diagonal-covariance Gaussian mixture, trained in float32 blocks.

    `max_iter` counts EM updates. On more than 16,384 frames, up to 19 of the first read only a random
    sample; the last, and any after the 19th, read all frames. `tol` is the change in mean log-likelihood
    between two of those full iterations at which EM stops, and `lower_bounds_` lists theirs alone.

    `variance_floor` is a share of each column's variance. `n_jobs` threads give the same result as one. After
    `fit`, `weights_`, `means_`, `covariances_`, `lower_bound_`, `n_iter_` and `converged_` are as in
    `GaussianMixture`.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        max_iter: int = 20,
        tol: float = 1e-3,
        variance_floor: float = training.VARIANCE_FLOOR,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.variance_floor = variance_floor
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit to (frames, dimensions)."""
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        check_scalar(self.variance_floor, "variance_floor", Real, min_val=0, include_boundaries="neither")
        frames = validate_data(self, X, dtype=[np.float32, np.float64], order="C")
        if len(frames) < self.n_components:
            raise ValueError(
                f"n_samples={len(frames)} is fewer than n_components={self.n_components}. Lower it."
            )
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        with single_threaded():
            mixture, self.n_iter_, self.lower_bounds_, self.converged_ = training.fit(
                frames,
                components=self.n_components,
                iterations=self.max_iter,
                rng=np.random.default_rng(seed),
                tolerance=self.tol,
                variance_floor=self.variance_floor,
                threads=effective_n_jobs(self.n_jobs),
            )
        self.weights_, self.means_, self.covariances_ = astuple(mixture)
        self.lower_bound_ = self.lower_bounds_[-1]
        return self

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """The log-likelihood of each frame."""
        mixture = self._current_mixture()
        return mixture.log_likelihoods(self._checked(X))

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean log-likelihood of the frames."""
        return float(self.score_samples(X).mean())

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable component of each frame."""
        blocks = self._current_mixture().log_densities(self._checked(X))
        return np.concatenate([densities.argmax(axis=1) for _, densities, _ in blocks])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The (frames, components) posteriors."""
        blocks = self._current_mixture().log_densities(self._checked(X))
        return np.concatenate([softmax(densities.astype(np.float64), axis=1) for _, densities, _ in blocks])

    def _current_mixture(self) -> Mixture:
        """Made afresh, since users may set or edit the parameters, as they can scikit-learn's."""
        if not hasattr(self, "means_"):
            check_is_fitted(self, "means_")
        return Mixture(
            *(np.asarray(part, np.float64) for part in (self.weights_, self.means_, self.covariances_))
        )

    def _checked(self, X: ArrayLike) -> np.ndarray:
        # scikit-learn's validation takes a quarter of the time of scoring an utterance.
        plain = type(X) is np.ndarray and X.dtype == np.float32 and X.shape[1:] == self.means_.shape[1:]
        if plain and np.size(X) and np.isfinite(X).all() and not hasattr(self, "feature_names_in_"):
            return np.ascontiguousarray(X)
        frames = validate_data(self, X, dtype=[np.float32, np.float64], order="C", reset=False)
        if frames.shape[1] != self.means_.shape[1]:
            raise ValueError(
                f"X has {frames.shape[1]} features, but GMM is expecting {self.means_.shape[1]}."
            )
        return frames
