"""Trains the model of the need for treatment, with its calibration and referral cut-off."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from core.screening.bayes import fit_evidence, summed
from core.screening.noise import noisy_bootstrap
from core.screening.sample import Sample
from core.screening.settings import ScreeningSettings
from core.screening.toolkit import POINTS_PER_LOG_ODDS, NeedModel, Training
from core.stats.glm import Family, fit_glm

INNER_FOLDS = 10
# Below the floor, whole points would be too coarse to rank children.
SLOPE_LIMITS = (0.1, 2.0)
BINOMIAL = Family("binomial")


@dataclass(frozen=True)
class NeedFit:
    model: NeedModel
    loss: float
    held_out_totals: np.ndarray
    """Each training row's points from a model that had not seen that child."""


def fit_need(
    sample: Sample, training: Training, settings: ScreeningSettings, seed: np.random.SeedSequence
) -> NeedFit:
    rng = np.random.default_rng(seed)
    sizes = np.array([len(item.answers) for item in sample.items])

    def evidence(part: Sample) -> np.ndarray:
        answers, need = part.answers, part.outcome
        if training == "noisy":
            rows, answers = noisy_bootstrap(answers, part.items, settings.bootstrap_rows, rng)
            need = need[rows]
        return fit_evidence(answers, need, sizes, settings.smoothing, part.children / len(need))

    def points(table: np.ndarray, slope: float) -> np.ndarray:
        scaled = table * slope * POINTS_PER_LOG_ODDS
        return np.rint(scaled) + 0.0 if settings.calibrate else scaled

    inner = [(evidence(part), rows) for part, rows in list(sample.splits(INNER_FOLDS, rng))]
    prevalence, totals, slope = float(sample.outcome.mean()), np.empty(len(sample)), 1.0
    if settings.calibrate:
        for table, rows in inner:
            totals[rows] = summed(table, sample.answers[rows])
        # No intercept is fitted, so that no points still means the prevalence.
        fit = fit_glm(
            totals[:, None], sample.outcome, BINOMIAL, offset=logit(prevalence), ridge=0.1
        )
        slope = float(np.clip(fit.coefficients[0], *SLOPE_LIMITS))
    for table, rows in inner:
        totals[rows] = summed(points(table, slope), sample.answers[rows])

    final = points(evidence(sample), slope)
    model = NeedModel(
        training=training,
        children=sample.children,
        prevalence=prevalence,
        points=tuple(tuple(row[:size].tolist()) for row, size in zip(final, sizes, strict=True)),
        slope=slope,
        cutoff_points=cutoff_for(totals[sample.outcome == 1], settings.sensitivity),
    )
    linear = logit(prevalence) + totals / POINTS_PER_LOG_ODDS
    return NeedFit(model, -float(BINOMIAL.log_likelihood(sample.outcome, linear).mean()), totals)


def cutoff_for(totals_in_need: np.ndarray, sensitivity: float) -> float:
    """The highest cut-off that refers at least this share of the children in need."""
    referred = max(int(np.ceil(sensitivity * len(totals_in_need) - 1e-9)), 1)
    return float(np.sort(totals_in_need)[-referred])
