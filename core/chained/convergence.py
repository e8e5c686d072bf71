"""Whether the chains have settled, judged from their traces."""

from typing import Literal

import numpy as np
from scipy import special

Verdict = Literal["converged", "still drifting", "mixing slowly", "too short to tell"]

MIN_ITERATIONS = 5
FALSE_ALARMS = 0.01
# Drift counts when it passes this share of the spread between imputations.
NOTABLE_DRIFT = 0.25
# Mixing is slow when the last iteration still correlates this much with the first.
NOTABLE_MEMORY = 0.3


def judge(trace: np.ndarray, tests: int) -> Verdict:
    """`trace` is imputations by iterations by summaries; `tests` counts the run's summaries.

    Imputation needs each chain to end at a fair draw, not to tour the posterior, so a trend
    that all chains share and a long memory are what matter.
    """
    chains, length, _ = trace.shape
    if length < MIN_ITERATIONS:
        return "too short to tell"
    third = length // 3
    change = trace[:, -third:].mean(axis=1) - trace[:, -2 * third : -third].mean(axis=1)
    critical = special.stdtrit(chains - 1, 1 - FALSE_ALARMS / 2 / tests)
    by_chance = critical * change.std(axis=0, ddof=1) / np.sqrt(chains)
    notable = NOTABLE_DRIFT * trace[:, -1].std(axis=0, ddof=1)
    if (np.abs(change.mean(axis=0)) > np.maximum(by_chance, notable) + 1e-9).any():
        return "still drifting"

    apart = trace - trace.mean(axis=0)
    before, after = apart[:, :-1], apart[:, 1:]
    spread = np.sqrt((before**2).sum(axis=(0, 1)) * (after**2).sum(axis=(0, 1)))
    lag_one = np.clip((before * after).sum(axis=(0, 1)) / (spread + 1e-18), 0, 1)
    at_least = lag_one - 2 * np.sqrt((1 - lag_one**2) / ((chains - 1) * (length - 1)))
    return "mixing slowly" if max(at_least.max(), 0) ** length > NOTABLE_MEMORY else "converged"
