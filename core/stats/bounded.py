"""Inference for an estimate that cannot leave a range, such as a share or a kappa."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from core.stats.intervals import wilson_interval
from core.stats.pooling import Pooled


def _effective_trials(share: np.ndarray, variance: np.ndarray, trials: ArrayLike) -> np.ndarray:
    """The size of a binomial sample with this variance; `trials` where there is no variance."""
    spread = share * (1 - share)
    varies = (variance > 1e-14) & (spread > 1e-12)
    return np.where(varies, spread / np.where(varies, variance, 1), trials)


def score_interval(
    pooled: Pooled, trials: ArrayLike, lowest: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval at the effective sample size (Lott and Reiter 2020), from `lowest` to 1."""
    span = 1 - lowest
    share = np.clip((pooled.estimate - lowest) / span, 0, 1)
    size = _effective_trials(share, (pooled.se / span) ** 2, trials)
    low, high = wilson_interval(share * size, size, special.stdtrit(pooled.df, 0.975))
    return lowest + span * low, lowest + span * high
