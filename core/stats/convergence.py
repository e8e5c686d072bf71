"""Whether Markov chains have converged, by the measures of Vehtari et al. (2021).

Draws have the shape (chains, iterations, ...), and each answer has the shape of one draw. A
quantity that never changes gets NaN.
"""

import numpy as np


def rhat(draws: np.ndarray) -> np.ndarray:
    """The rank-normalized split R-hat: near 1 when the chains agree in place and spread."""
    return _diagnose("rhat", draws)


def effective_draws(draws: np.ndarray) -> np.ndarray:
    """The bulk effective sample size of all chains together."""
    return _diagnose("ess", draws)


def _diagnose(measure: str, draws: np.ndarray) -> np.ndarray:
    # Imported here because it takes over a second, which a page should not pay to open.
    from arviz_stats.base import array_stats

    with np.errstate(divide="ignore", invalid="ignore"):
        values = getattr(array_stats, measure)(draws, chain_axis=0, draw_axis=1)
    return np.where(np.ptp(draws, axis=(0, 1)) > 0, values, np.nan)
