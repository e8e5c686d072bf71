"""Simulation-based calibration of the samplers with imputation (Talts et al. 2018).

    python -m benchmarks.mixtures_calibration [--studies 500]

Parameters come from the prior and data from the model. If the sampler is exact, the rank of each
true value among its posterior draws is uniform.
"""

import cyclopts
import numpy as np
from scipy import special, stats

from core.jobs.progress import Progress
from core.mixtures.chain import Chain
from core.mixtures.exposure import MEAN_PRECISION, Independent, Sequential
from core.mixtures.hamiltonian import deviance
from core.mixtures.lognormal import fill_from_fit
from core.mixtures.model import Exposures, Health, health_model, quantile_scores

SUBJECTS, DRAWS = 30, 19
QUANTITIES = (
    *("intercept", "modifier", "effect 1", "effect 2", "interaction 1", "interaction 2"),
    *("weight", "deviance", "one imputed value", "imputed mean", "product of two chemicals"),
)


def _small_model() -> Health:
    """Groups of two chemicals and one, a modifier, and priors narrow enough to simulate from."""
    level = np.arange(SUBJECTS, dtype=np.uint32) % 2
    return health_model(np.zeros(SUBJECTS), (2, 1), level[None])._replace(
        design_sd=np.ones(2), level=level, levels=2, effect_bound=2.0
    )


def _true_logs(
    health: Health, model: Independent | Sequential, rng: np.random.Generator
) -> np.ndarray:
    if isinstance(model, Sequential):
        covariance = stats.invwishart.rvs(model.prior_df, model.prior_scale, random_state=rng)
        design = health.design
    else:
        covariance = np.diag(model.prior_df / rng.chisquare(model.prior_df, 3))
        design = health.design[:1]
    slopes = rng.multivariate_normal(np.zeros(3), covariance / MEAN_PRECISION, len(design))
    return slopes.T @ design + rng.multivariate_normal(np.zeros(3), covariance, SUBJECTS).T


def _ranks_in_one_study(method: str, thinning: int, rng: np.random.Generator) -> np.ndarray:
    health = _small_model()
    model = Sequential(health) if method == "sfb" else Independent()
    logs = _true_logs(health, model, rng)
    limits, unmeasured = rng.choice([-1.0, 0, 1], logs.shape), rng.random(logs.shape) < 0.15
    unmeasured[0, 0] = True
    below = (logs < limits) & ~unmeasured
    if (below.sum(axis=1) > 0.8 * (~unmeasured).sum(axis=1)).any():
        # The product's own rule. Choosing studies by what is observed keeps the ranks uniform.
        return _ranks_in_one_study(method, thinning, rng)

    coefficients, weight = rng.standard_normal(2), rng.random()
    effects = rng.normal(0, rng.uniform(0, health.effect_bound, (2, 2)))
    indices = np.array([[weight, 1 - weight, 0], [0, 0, 1]]) @ quantile_scores(logs, 4) - 1.5
    slopes = effects[0][:, None] + effects[1][:, None] * health.level
    log_odds = coefficients @ health.design + (slopes * indices).sum(axis=0)
    health = health._replace(outcome=1.0 * (rng.random(SUBJECTS) < special.expit(log_odds)))

    exposures = Exposures(
        np.where(below | unmeasured, np.nan, logs), np.where(below, limits, np.inf), np.ones(3)
    )

    def summaries(values: np.ndarray) -> list[float]:
        return [values[0, 0], values[exposures.unknown].mean(), values[0] @ values[1]]

    truth = [*coefficients, *effects.ravel(), weight, deviance(health.outcome, log_odds)]
    chain = Chain(health, exposures, fill_from_fit(exposures, rng), model, rng)
    chain.warm_up(10 * thinning, Progress())
    draws = []
    for _ in range(DRAWS):
        draw = chain.sample(thinning, Progress())[-1]
        draws.append([*draw[:7], draw[-1], *summaries(chain.values)])
    return np.less(draws, [*truth, *summaries(logs)]).sum(axis=0)


def uniformity(method: str, studies: int, thinning: int, seed: int = 1) -> dict[str, float]:
    """For each quantity, the p-value of a chi-squared test of its ranks in ten bins."""
    rng = np.random.default_rng(seed)
    ranks = np.array([_ranks_in_one_study(method, thinning, rng) for _ in range(studies)])
    return {
        name: float(stats.chisquare(np.bincount(column // 2, minlength=10)).pvalue)
        for name, column in zip(QUANTITIES, ranks.T, strict=True)
    }


def main(*, studies: int = 500, thinning: int = 20) -> None:
    found = [uniformity(method, studies, thinning) for method in ("pseudo-gibbs", "sfb")]
    print("| p-value of uniform ranks | pseudo-gibbs | sfb |\n|---|---|---|")
    for name in QUANTITIES:
        print(f"| {name} | {found[0][name]:.3f} | {found[1][name]:.3f} |")


if __name__ == "__main__":
    cyclopts.run(main)
