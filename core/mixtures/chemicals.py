"""The chemicals' columns: measured values, non-detects with their limits, and gaps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.errors import InputError
from core.mixtures.groups import Groups
from core.mixtures.limits import parse_limits
from core.mixtures.model import quantile_scores
from core.mixtures.settings import MixtureSettings
from core.results import Decision
from core.tables.cells import noted
from core.tables.measurements import find_flag_column, find_limit_column, measurements
from core.tables.names import listed
from core.tables.table import RawTable


@dataclass(frozen=True)
class Chemicals:
    """Chemicals in rows, group by group, and subjects in columns."""

    names: np.ndarray
    groups: np.ndarray
    values: np.ndarray
    """NaN for a non-detect and for a value that was never measured."""
    limits: np.ndarray
    """A non-detect's limit, and infinity elsewhere."""

    def of(self, subjects: np.ndarray) -> Self:
        values, limits = self.values[:, subjects], self.limits[:, subjects]
        return type(self)(self.names, self.groups, values, limits)

    def only(self, kept: np.ndarray) -> Self:
        return type(self)(self.names[kept], self.groups[kept], self.values[kept], self.limits[kept])

    def census(self) -> pd.DataFrame:
        """`share` is that of non-detects among the samples that were analyzed."""
        detected = np.isfinite(self.values).sum(axis=1)
        nondetects = np.isfinite(self.limits).sum(axis=1)
        return pd.DataFrame(
            {
                "group": self.groups,
                "chemical": self.names,
                "detected": detected,
                "nondetects": nondetects,
                "unmeasured": self.values.shape[1] - detected - nondetects,
                "share": nondetects / np.maximum(detected + nondetects, 1),
            }
        )

    def can_be_ranked(self, quantiles: int) -> np.ndarray:
        """Whether each has two distinct measured values, and scores that can differ."""
        spread = np.fmax.reduce(self.values, axis=1) > np.fmin.reduce(self.values, axis=1)
        has_gaps = np.isnan(self.values).any(axis=1)
        return spread & (has_gaps | quantile_scores(self.values, quantiles).any(axis=1))


def read_chemicals(
    table: RawTable, groups: Groups, settings: MixtureSettings
) -> tuple[Chemicals, list[Decision]]:
    names = [column for columns in groups.values() for column in columns]
    given = parse_limits(table, settings.limit)
    values, limits = np.empty((2, len(names), len(table.cells)))
    below, decisions = np.empty(values.shape, bool), list[Decision]()
    for j, name in enumerate(names):
        flag, limit = find_flag_column(table, name), find_limit_column(table, name)
        found = measurements(table, name, flag, limit)
        decisions += found.decisions
        values[j], limits[j], below[j] = found.lower, found.upper, found.below
        if name in given:
            under = ~found.below & (found.lower < given[name])
            decisions += noted(table, under, f"with {name} under its given limit: non-detects.")
            # Beside a flag, the cell's own number is often a fill-in such as half the limit.
            replaced = under | np.isnan(found.upper) | bool(flag and not limit)
            limits[j, replaced], below[j] = given[name], found.below | under
    blank = np.array([table.cells[name].str.strip().isin(["", "NA"]) for name in names]) & ~below
    with_limit = np.isin(names, list(given))
    if settings.blanks == "nondetect":
        below |= blank
    elif settings.blanks == "auto" and blank[with_limit].any() and not below[with_limit].any():
        raise InputError(
            "Limits are given, yet no cell is marked as a non-detect and some are empty. Say what "
            "empty cells are: non-detects (--blanks nondetect) or never measured "
            "(--blanks unmeasured)."
        )
    values[below], limits[~below] = np.nan, np.inf
    unstated = ~(limits > 0)
    if unstated.any():
        lowest = np.nan_to_num(np.fmin.reduce(values, axis=1, keepdims=True), nan=1.0)
        limits = np.where(unstated, lowest, limits)
        affected = [name for name, own in zip(names, unstated, strict=True) if own.any()]
        decisions += noted(
            table,
            unstated.any(axis=0),
            f"with a non-detect that states no limit, in {listed(affected, 8)}: taken as under "
            "that chemical's lowest measured value.",
        )
    membership = np.repeat(list(groups), [len(columns) for columns in groups.values()])
    return Chemicals(np.char.strip(names), membership, values, limits), decisions
