"""Naive Bayes: each answer's evidence for a need, as a log likelihood ratio."""

import numpy as np
from scipy.special import betaln, softmax

from core.screening.settings import Smoothing

# What e1071 puts in place of a probability of zero.
ZERO_PROBABILITY = 0.001
# Prior sample sizes that adaptive smoothing averages over, from little pooling to complete.
PRIOR_SIZES = 2.0 ** np.arange(1, 13)[:, None, None]


def fit_evidence(
    answers: np.ndarray,
    need: np.ndarray,
    sizes: np.ndarray,
    smoothing: Smoothing,
    weight: float = 1,
) -> np.ndarray:
    """A row an item and a column an answer. The last column is 0, for an unanswered item.

    `sizes` counts each item's answers. `weight` is how much of a real child one row is worth.
    """
    items, width = len(sizes), sizes.max() + 1
    cells = (need.astype(np.intp)[:, None] * items + np.arange(items)) * width + answers + 1
    tally = np.bincount(cells.ravel(), minlength=2 * items * width).reshape(2, items, width)
    counts = tally[:, :, 1:] * float(weight)
    offered = np.arange(width - 1) < sizes[:, None]
    # An item that one class never answered compares nothing.
    informative = (counts.sum(axis=2) > 0).all(axis=0)
    counts[:, ~informative] = offered[~informative]
    if smoothing == "adaptive":
        evidence = _pooled_evidence(counts)
    else:
        counts += offered * (smoothing == "laplace")
        shares = counts / counts.sum(axis=2, keepdims=True)
        without, with_need = np.log(np.where(shares > 0, shares, ZERO_PROBABILITY))
        evidence = with_need - without
    return np.column_stack([evidence * offered, np.zeros(items)])


def summed(points: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Each child's total over the items."""
    return sum((row[column] for row, column in zip(points, answers.T, strict=True)), np.zeros(1))


def _pooled_evidence(counts: np.ndarray) -> np.ndarray:
    """Pulls each answer's rate of need toward the item's, by as much as the counts support.

    The rates have a beta prior, whose size is weighed by its marginal likelihood.
    """
    without, with_need = counts
    rate = with_need.sum(axis=1, keepdims=True) / counts.sum(axis=(0, 2))[:, None]
    yes, no = PRIOR_SIZES * rate, PRIOR_SIZES * (1 - rate)
    fit = (betaln(yes + with_need, no + without) - betaln(yes, no)).sum(axis=2, keepdims=True)
    rates = (softmax(fit, axis=0) * (yes + with_need) / (PRIOR_SIZES + counts.sum(axis=0))).sum(0)
    return np.log(rates / (1 - rates)) - np.log(rate / (1 - rate))
