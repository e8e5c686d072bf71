"""The paper's MICE: chained regressions, with a uniform redraw of anything above its limit."""

from functools import partial

import numpy as np

from core.chained.engine import impute_chained
from core.chained.settings import ChainSettings
from core.chained.variables import Variable
from core.jobs.progress import Progress
from core.mixtures.model import Exposures, Health


def fill_by_chained_equations(
    health: Health, exposures: Exposures, count: int, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """(count, chemicals, subjects). The outcome, covariates and other chemicals all predict."""
    chemicals = [
        Variable(f"chemical {j}", logs, "norm", adjust=partial(_redraw, ceiling, log_sd))
        for j, (logs, ceiling, log_sd) in enumerate(
            zip(exposures.measured, exposures.ceiling, exposures.log_sd, strict=True)
        )
    ]
    predictors = [
        Variable(f"predictor {place}", values)
        for place, values in enumerate([health.outcome, *health.design[1:]])
    ]
    settings = ChainSettings(imputations=count, iterations=5, seed=int(rng.integers(2**32)))
    imputed = impute_chained([*chemicals, *predictors], settings, progress)
    return np.stack([imputed.completed(each.name) for each in chemicals], axis=1)


def _redraw(
    ceiling: np.ndarray,
    log_sd: float,
    draws: np.ndarray,
    rows: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    # The log of a uniform concentration between 0 and the limit.
    uniform = ceiling[rows] - rng.standard_exponential(len(rows)) / log_sd
    return np.where(draws < ceiling[rows], draws, uniform)
