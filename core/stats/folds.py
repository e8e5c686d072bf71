"""Cross-validation folds."""

import numpy as np


def grouped_folds(groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A fold number for each row. Rows of one group share a fold, whatever their order."""
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    return (rng.permutation(len(distinct)) % count)[group_of_row]
