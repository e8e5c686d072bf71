"""The stack's three learners, and their calibrated blend."""

from collections.abc import Callable

import numpy as np
import xgboost
from sklearn.linear_model import LogisticRegression

from core.stats.calibration import calibrate, softmax
from core.stats.folds import grouped_folds

INNER_FOLDS = 3
FLOOR = 1e-3

Learner = Callable[[np.ndarray], np.ndarray]
"""Standardized inputs to level probabilities."""


def _boosted(inputs: np.ndarray, shares: np.ndarray, score: np.ndarray, seed: int) -> Learner:
    """Finds interactions, such as how far to trust a neighbor at each distance."""
    rows, levels = np.nonzero(shares)
    parameters = {
        "objective": "multi:softprob",
        "num_class": shares.shape[1],
        "max_depth": 3 if len(inputs) < 5000 else 4,
        "eta": 0.12,
        "subsample": 0.7,
        "colsample_bytree": 0.5,
        "colsample_bynode": 0.4,
        "min_child_weight": 4,
        "lambda": 10,
        "max_bin": 32,
        "nthread": 1,
        "seed": seed,
    }
    table = xgboost.DMatrix(inputs[rows], levels, weight=shares[rows, levels], nthread=1)
    model = xgboost.train(parameters, table, 50)
    return lambda queries: model.inplace_predict(queries)


def _logistic(inputs: np.ndarray, shares: np.ndarray, score: np.ndarray, seed: int) -> Learner:
    """Weighs all the inputs smoothly, level by level."""
    # Half a typical row for each level, so that a level absent here still has a probability.
    inputs = np.vstack([inputs, np.zeros_like(inputs[:1])])
    shares = np.vstack([shares, np.full(shares.shape[1], 0.5)])
    rows, levels = np.nonzero(shares)
    model = LogisticRegression(C=0.02, tol=1e-3, max_iter=500)
    return model.fit(inputs[rows], levels, shares[rows, levels]).predict_proba


def _ordinal(inputs: np.ndarray, shares: np.ndarray, score: np.ndarray, seed: int) -> Learner:
    """Predicts the concentration itself, which small studies of smooth groundwater need."""
    left, strengths, right = np.linalg.svd(inputs.astype(float), full_matrices=False)
    centered = (score - score.mean()) / max(score.std(), 1e-9)
    projected = left.T @ centered
    # Ridge regression's leave-one-out residuals have a closed form, and choose its penalty.
    penalties = np.array([30.0, 100, 300, 1000, 3000])
    kept = strengths[:, None] ** 2 / (strengths[:, None] ** 2 + penalties)
    residuals = (centered[:, None] - left @ (kept * projected[:, None])) / (1 - left**2 @ kept)
    best = (residuals**2).sum(axis=0).argmin()
    slopes = right.T @ (strengths / (strengths**2 + penalties[best]) * projected)

    def evidence(estimate: np.ndarray) -> np.ndarray:
        each = np.eye(shares.shape[1])
        return np.concatenate(
            [each * np.ones((len(estimate), 1, 1)), each * estimate[:, None, None]], 2
        )

    link = calibrate(evidence(centered - residuals[:, best]), shares, 0.0, 0.1).coefficients
    return lambda queries: softmax(evidence(queries @ slopes) @ link)


LEARNERS = (_boosted, _logistic, _ordinal)


class Blend:
    """A weighted product of the learners, with weights from rows that they had not seen."""

    def __init__(
        self,
        inputs: np.ndarray,
        shares: np.ndarray,
        score: np.ndarray,
        places: np.ndarray,
        seed: int,
    ) -> None:
        self._mean = inputs.mean(axis=0, dtype=float)
        self._scale = np.maximum(inputs.std(axis=0, dtype=float), 1e-3)
        inputs = self._standardized(inputs)

        def learn(rows: np.ndarray | slice) -> list[Learner]:
            return [each(inputs[rows], shares[rows], score[rows], seed) for each in LEARNERS]

        folds = grouped_folds(places, INNER_FOLDS, np.random.default_rng(seed))
        unseen = np.empty((*shares.shape, len(LEARNERS)))
        for fold in range(INNER_FOLDS):
            unseen[folds == fold] = self._opinions(learn(folds != fold), inputs[folds == fold])
        equal = np.full(len(LEARNERS), 1 / len(LEARNERS))
        self._weights = equal + calibrate(unseen, shares, unseen @ equal, 10.0).coefficients
        self.held_out = softmax(unseen @ self._weights)
        self._learners = learn(slice(None))

    def _standardized(self, inputs: np.ndarray) -> np.ndarray:
        # Clipped, so that a row far outside the study cannot be extrapolated to certainty.
        return np.clip((inputs - self._mean) / self._scale, -5, 5).astype(np.float32)

    @staticmethod
    def _opinions(learners: list[Learner], inputs: np.ndarray) -> np.ndarray:
        return np.log(np.stack([each(inputs) for each in learners], axis=2).astype(float) + FLOOR)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return softmax(self._opinions(self._learners, self._standardized(inputs)) @ self._weights)
