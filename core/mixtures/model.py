"""The group index model as arrays, with chemicals in rows and subjects in columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

INTERCEPT_SD = 100.0
COVARIATE_SD = 10.0


class Health(NamedTuple):
    """The outcome's side of the model (the paper's equation 1).

    Its parameters are one vector: the design's coefficients; each group's effect, then its
    interaction with each further level of the modifier; and each chemical's log weight.
    """

    outcome: np.ndarray
    design: np.ndarray
    """(columns, subjects): ones, the modifier's indicators and the covariates."""
    design_sd: np.ndarray
    """The prior standard deviation of each column's coefficient."""
    level: np.ndarray
    """Each subject's level of the modifier; all 0 without one."""
    levels: int
    group_starts: np.ndarray
    """Group k has the chemicals from group_starts[k] up to group_starts[k + 1]."""
    quantiles: int = 4
    concentration: float = 1.0
    """The Dirichlet prior's α."""
    effect_bound: float = 100.0
    """An effect is normal with a standard deviation that is uniform up to this bound."""

    @property
    def groups(self) -> int:
        return len(self.group_starts) - 1

    @property
    def group_of_chemical(self) -> np.ndarray:
        return np.repeat(np.arange(self.groups), np.diff(self.group_starts))

    @property
    def effects(self) -> slice:
        return slice(len(self.design), len(self.design) + self.levels * self.groups)

    @property
    def weights(self) -> slice:
        return slice(self.effects.stop, self.effects.stop + int(self.group_starts[-1]))


@dataclass(frozen=True)
class Exposures:
    """Standardized log concentrations."""

    measured: np.ndarray
    """NaN for a non-detect and for a value that was never measured."""
    ceiling: np.ndarray
    """A non-detect's limit, and infinity elsewhere."""
    log_sd: np.ndarray
    """The standard deviation that each chemical's logs were divided by."""

    @property
    def unknown(self) -> np.ndarray:
        return np.isnan(self.measured)


def health_model(
    outcome: np.ndarray, group_sizes: Sequence[int], covariates: np.ndarray | None = None
) -> Health:
    """The model without a modifier. Covariates are in rows, as indicators or standardized."""
    ones = np.ones((1, len(outcome)))
    design = ones if covariates is None else np.vstack([ones, covariates])
    return Health(
        np.array(outcome, float),
        np.ascontiguousarray(design),
        np.array([INTERCEPT_SD] + [COVARIATE_SD] * (len(design) - 1)),
        np.zeros(len(outcome), np.uint32),
        1,
        np.cumsum([0, *group_sizes]),
    )


def cut_ranks(subjects: int, quantiles: int) -> np.ndarray:
    """Where the largest value of each quantile but the last stands, counting from 0."""
    return -(-np.arange(1, quantiles) * subjects // quantiles) - 1


def quantile_scores(values: np.ndarray, quantiles: int) -> np.ndarray:
    """0 to quantiles − 1 along each row. Equal values share the lowest score among them."""
    cuts = np.sort(values, axis=1)[:, cut_ranks(values.shape[1], quantiles)]
    return sum((values > cut[:, None] for cut in cuts.T), np.zeros(values.shape))
