"""Turning evidence about each class into calibrated probabilities, by a conditional logit."""

from dataclasses import dataclass

import numpy as np

MAX_ITERATIONS = 50


def softmax(scores: np.ndarray) -> np.ndarray:
    # NumPy reduces a short last axis slowly, so work on the transpose.
    by_class = np.ascontiguousarray(scores.T)
    odds = np.exp(by_class - by_class.max(axis=0))
    return (odds / odds.sum(axis=0)).T


@dataclass(frozen=True)
class Calibration:
    coefficients: np.ndarray
    information: np.ndarray


def calibrate(
    evidence: np.ndarray,
    shares: np.ndarray,
    offset: np.ndarray | float,
    ridge: np.ndarray | float,
    start: np.ndarray | None = None,
    steps: int = MAX_ITERATIONS,
) -> Calibration:
    """Fits softmax(offset + evidence @ coefficients), shrinking the coefficients toward zero.

    `evidence` is rows by classes by terms; each row of `shares` sums to 1 over the classes.
    """
    flat = evidence.reshape(-1, evidence.shape[2])
    penalty = np.broadcast_to(ridge, flat.shape[1])
    coefficients = np.zeros(flat.shape[1]) if start is None else start

    def evaluate(trial: np.ndarray) -> tuple[np.ndarray, float]:
        fitted = softmax(offset + (flat @ trial).reshape(shares.shape))
        return fitted, (shares * np.log(fitted + 1e-300)).sum() - 0.5 * penalty @ trial**2

    fitted, objective = evaluate(coefficients)
    for _ in range(steps):
        expected = np.einsum("nc,nck->nk", fitted, evidence)
        information = (flat.T * fitted.ravel()) @ flat - expected.T @ expected + np.diag(penalty)
        step = np.linalg.solve(
            information, (shares - fitted).ravel() @ flat - penalty * coefficients
        )
        for _ in range(30):
            fitted, improved = evaluate(coefficients + step)
            if improved >= objective - 1e-9:
                break
            step = step / 2
        coefficients, gain, objective = coefficients + step, improved - objective, improved
        if gain < 1e-8:
            break
    return Calibration(coefficients, information)
