"""The two models of the log concentrations, each with a conjugate draw of its parameters."""

import numpy as np

from core.mixtures.model import Health

MEAN_PRECISION = 0.25
"""The prior on the means and on the covariates' slopes is worth this many subjects."""


class Independent:
    """Pseudo-Gibbs: each chemical is log-normal by itself."""

    prior_df = 4

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's mean, and the chemicals' precision matrix."""
        chemicals, subjects = values.shape
        weight = subjects + MEAN_PRECISION
        center = values.sum(axis=1) / weight
        squares = np.einsum("ji,ji->j", values, values) - weight * center**2
        precision = rng.chisquare(self.prior_df + subjects, chemicals) / (self.prior_df + squares)
        means = center + rng.standard_normal(chemicals) / np.sqrt(weight * precision)
        return np.repeat(means[:, None], subjects, axis=1), np.diag(precision)


class Sequential:
    """Sequential full Bayes: each chemical is regressed on the covariates and those before it.

    With conjugate priors, that product (the paper's equation 4) is one multivariate normal with a
    Wishart precision, so the chemicals' order does not matter. The prior is worth two subjects
    more than there are chemicals, and expects a correlation of 0.5 within a group.
    """

    def __init__(self, health: Health) -> None:
        group, design = health.group_of_chemical, health.design
        self.prior_df = len(group) + 2
        self.prior_scale = self.prior_df * (np.eye(len(group)) + (group[:, None] == group)) / 2
        information = design @ design.T + MEAN_PRECISION * np.eye(len(design))
        self._whitened = np.linalg.solve(np.linalg.cholesky(information), design)
        self._df = self.prior_df + design.shape[1] - np.arange(len(group))
        self._below_diagonal = np.tri(len(group), k=-1)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        fitted = values @ self._whitened.T
        scatter = self.prior_scale + values @ values.T - fitted @ fitted.T
        bartlett = rng.standard_normal(scatter.shape) * self._below_diagonal
        np.fill_diagonal(bartlett, np.sqrt(rng.chisquare(self._df)))
        root = np.linalg.solve(np.linalg.cholesky(scatter).T, bartlett)
        noise = np.linalg.solve(root.T, rng.standard_normal(fitted.shape))
        return np.dot(fitted + noise, self._whitened), root @ root.T
