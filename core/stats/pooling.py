"""Rubin's rules (Rubin 1987), with the degrees of freedom of Barnard and Rubin (1999)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


@dataclass(frozen=True)
class Pooled:
    """Each field has the shape of one imputation's estimates."""

    estimate: np.ndarray
    se: np.ndarray
    df: np.ndarray
    fmi: np.ndarray
    """The fraction of missing information."""
    monte_carlo_error: np.ndarray

    @property
    def low(self) -> np.ndarray:
        return self.estimate - special.stdtrit(self.df, 0.975) * self.se

    @property
    def high(self) -> np.ndarray:
        return self.estimate + special.stdtrit(self.df, 0.975) * self.se

    @property
    def p(self) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * special.stdtr(self.df, -np.abs(self.estimate / self.se))


def pool(
    estimates: ArrayLike,
    variances: ArrayLike,
    complete_df: ArrayLike = np.inf,
    clustered: bool = False,
) -> Pooled:
    """Pools over the first axis. One imputation gives the plain complete-data inference.

    Barnard and Rubin shrink `complete_df` as if rows were lost. When it counts clusters, none are
    lost, so with `clustered` the two variances' degrees of freedom combine by Satterthwaite's rule.
    """
    estimates, complete_df = np.asarray(estimates, float), np.minimum(complete_df, 1e12)
    count = len(estimates)
    within = np.mean(np.asarray(variances, float), axis=0)
    if count == 1:
        zero = np.zeros_like(within)
        return Pooled(estimates[0], np.sqrt(within), zero + complete_df, zero, zero)
    between = estimates.var(axis=0, ddof=1)
    added = (1 + 1 / count) * between
    total = within + added
    share = np.clip(added / np.where(total > 0, total, 1), 0, 1 - 1e-9)
    observed_df = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - share)
    if clustered:
        observed_df = complete_df / (1 - share) ** 2
    # Written with reciprocals, it stays finite when all imputations agree.
    df = 1 / (share**2 / (count - 1) + 1 / observed_df)
    fmi = share + (1 - share) * 2 / (df + 3)
    return Pooled(estimates.mean(axis=0), np.sqrt(total), df, fmi, np.sqrt(between / count))


def imputations_advised(fmi: float) -> int:
    """Enough for a standard error that repeats to about 5% (von Hippel 2020)."""
    return int(np.ceil(1 + 0.5 * (fmi / 0.05) ** 2))
