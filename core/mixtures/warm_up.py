"""Compiles the sampler before anyone waits for it."""

import numpy as np

from core.jobs.progress import Progress
from core.mixtures.lognormal import standardize
from core.mixtures.model import health_model
from core.mixtures.posterior import Posterior, diagnose
from core.mixtures.settings import MixtureSettings


def warm_up() -> None:
    values = np.arange(1.0, 41).reshape(2, 20)
    below = values % 20 < 5
    exposures = standardize(np.where(below, np.nan, values), np.where(below, values, np.inf))
    health, settings = health_model(np.arange(20) % 2, [2]), MixtureSettings(warmup=50)
    posterior = Posterior(health, exposures, settings, np.random.default_rng(1), Progress())
    posterior.extend(20)
    diagnose(posterior.draws)
