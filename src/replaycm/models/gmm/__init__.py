"""Diagonal-covariance Gaussian mixtures: compiled kernels, the EM loop, and a scikit-learn estimator."""
