"""The noisy bootstrap: resample children, and nudge their ordered answers (Mosier 1941)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from core.screening.items import Item

# Rounded normal steps at evenly spaced quantiles: a lookup is far quicker than a normal draw.
_STEPS = np.rint(ndtri((np.arange(2**16) + 0.5) / 2**16)).astype(np.int8)


def add_noise(answers: np.ndarray, items: Sequence[Item], rng: np.random.Generator) -> np.ndarray:
    """Rounded standard normal noise, clipped to each item's range. Unanswered stays unanswered."""
    last = np.array([len(item.answers) - 1 for item in items], np.int8)
    ordered = np.array([item.ordered for item in items])
    steps = _STEPS[rng.integers(len(_STEPS), size=answers.shape, dtype=np.uint16)]
    return np.where(ordered & (answers >= 0), np.clip(answers + steps, 0, last), answers)


def noisy_bootstrap(
    answers: np.ndarray, items: Sequence[Item], size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows drawn, and their noisy answers. Only ever called on training rows."""
    rows = rng.integers(len(answers), size=max(size, len(answers)))
    return rows, add_noise(answers[rows], items, rng)
