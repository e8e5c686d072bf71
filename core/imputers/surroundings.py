"""The stack's inputs: what the measured homes around a row say, at several scales."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from scipy import special

from core.imputers.rows import Rows
from core.spatial.neighbors import NeighborIndex

NEIGHBORS = 16
FEW_CATEGORIES = 8
# Scopes share one tree by lying this far apart on a fourth axis.
SCOPE_GAP = 1e9


@dataclass(frozen=True)
class Sites:
    """Measured rows, with the repeat samples of one place and source made into one."""

    rows: Rows
    shares: np.ndarray
    score: np.ndarray
    """The mean log concentration, or the mean level where there are no concentrations."""
    samples: np.ndarray

    @classmethod
    def of(cls, measured: Rows, score: np.ndarray, levels: int) -> Self:
        _, first, site, samples = np.unique(
            site_keys(measured), return_index=True, return_inverse=True, return_counts=True
        )
        counts = np.bincount(site * levels + measured.level, minlength=len(first) * levels)
        shares = counts.reshape(-1, levels) / samples[:, None]
        return cls(measured[first], shares, np.bincount(site, score) / samples, samples)


def site_keys(rows: Rows) -> np.ndarray:
    return rows.location * 2**24 + rows.source


class Surroundings:
    """Describes rows by the sites around them. Its scales come from the training sites alone."""

    def __init__(self, sites: Sites, cuts: np.ndarray) -> None:
        rows, self._cuts = sites.rows, cuts
        sample = rows[:: max(len(rows) // 5000, 1)]
        apart = NeighborIndex(rows.position, rows.location).nearest(
            sample.position, 3, sample.location
        )[1]
        apart = apart[np.isfinite(apart)]
        self._spacing = max(float(np.median(apart)), 1e-9) if len(apart) else 1.0
        self._spread = max(float(sites.score.std()), 1e-6)

        values = np.column_stack([sites.shares, sites.score])
        # The last row serves any source that no site has.
        totals = np.zeros((rows.source.max() + 2, values.shape[1]))
        np.add.at(totals, rows.source, values)
        counts = np.bincount(rows.source, minlength=len(totals))[:, None]
        self._by_source = (totals + 5 * values.mean(axis=0)) / (counts + 5)

        # Where there is one source or one region, some scopes are the same.
        scopes = self._scopes(rows)
        sizes = [len(np.unique(scope)) for scope in scopes[:3]]
        self._used = [
            0,
            *(at for at in (1, 2) if sizes[at] < sizes[at - 1]),
            *range(3, len(scopes)),
        ]
        self._known_numbers = [np.sort(each[np.isfinite(each)]) for each in rows.extra_numbers.T]
        self._known_codes = [np.unique(each) for each in rows.extra_codes.T]

    @staticmethod
    def _scopes(rows: Rows) -> list[np.ndarray]:
        """Same source and region; same source; everyone; then each named category."""
        return [
            (rows.region + 1) * 1024 + rows.source,
            rows.source,
            np.zeros(len(rows), int),
            *((codes + 1) * 1024 + rows.source for codes in rows.extra_codes.T),
        ]

    def _points(self, rows: Rows) -> list[np.ndarray]:
        scopes = self._scopes(rows)
        return [np.column_stack([rows.position, scopes[at] * SCOPE_GAP]) for at in self._used]

    def _typical(self, rows: Rows) -> np.ndarray:
        return self._by_source[np.minimum(rows.source, len(self._by_source) - 1)]

    def searching(self, sites: Sites) -> list[NeighborIndex]:
        return [NeighborIndex(points, sites.rows.location) for points in self._points(sites.rows)]

    def describe(self, rows: Rows, sites: Sites, indexes: list[NeighborIndex]) -> np.ndarray:
        """One line of inputs a row, never from its own location. The first are level shares."""
        typical = self._typical(rows)
        values = np.column_stack([sites.shares, sites.score])
        residuals = values - self._typical(sites.rows)
        position = sites.rows.position / self._spacing
        columns = []
        for scope, index, points in zip(self._used, indexes, self._points(rows), strict=True):
            near, apart = index.nearest(points, NEIGHBORS, rows.location, SCOPE_GAP / 2)
            apart = np.minimum(apart / self._spacing, 1e4)
            ranges, nuggets = (np.array(each) for each in ([10.0], [0.1]))
            if scope == 0:
                ranges, nuggets = np.array([2.0, 10.0, 30.0]), np.array([0.15, 0.1, 0.3])
            present = near >= 0
            weights = [np.exp(-apart / width) * present for width in (3, 0.7, 12)]
            weights = [each / (each.sum(axis=1, keepdims=True) + 0.3) for each in weights]
            weights += list(_kriging_weights(position, near, apart, ranges, nuggets))
            around = np.stack(weights, axis=1) @ residuals[near]
            columns += [
                (around + typical[:, None]).reshape(len(rows), -1),
                np.log(apart[:, :1] + 0.1),
            ]
            if scope == 0:
                columns += self._boundaries(near, apart, values, position, typical)
        return np.hstack([*columns, typical, rows.xy, *self._named(rows)], dtype=np.float32)

    def _boundaries(
        self,
        near: np.ndarray,
        apart: np.ndarray,
        values: np.ndarray,
        position: np.ndarray,
        typical: np.ndarray,
    ) -> list[np.ndarray]:
        """Inputs for sharp edges between water systems, which smooth averages blur."""
        present, around = near >= 0, values[near]
        score, closeness = around[:, :, -1], present * (apart[:, :1] + 0.1) / (apart + 0.1)

        def mean(weights: np.ndarray, of: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
            total = (weights[:, None] @ of)[:, 0] + 1e-6 * otherwise
            return total / (weights.sum(axis=1, keepdims=True) + 1e-6)

        # How much farther the nearest site of each level is than the nearest of all.
        beyond = [
            -np.log(np.maximum((closeness * (share > 0)).max(axis=1, keepdims=True), 0.05))
            for share in around.T[:-1].swapaxes(1, 2)
        ]
        support, system = _systems(position, near, values[:, -1] / self._spread)
        trusted = closeness**4 * (support + 0.05)
        below = special.ndtr((self._cuts / self._spread - system[:, :, None]) / 0.1)
        detected = closeness**2 * (1 - around[:, :, 0])
        return [
            *beyond,
            mean(closeness**6, around, typical),
            mean(closeness**2, around, typical),
            mean(trusted, around, typical),
            np.diff(mean(trusted, below, typical[:, :-2].cumsum(axis=1)), prepend=0, append=1),
            mean(detected, score[:, :, None], self._cuts[-1:]),
            support[:, :1],
            np.log(apart[:, [min(rank, near.shape[1] - 1) for rank in (2, 9)]] + 0.1),
        ]

    def _named(self, rows: Rows) -> list[np.ndarray]:
        """The user's own predictors: numbers as ranks, and categories where they are few."""
        columns = []
        for values, known in zip(rows.extra_numbers.T, self._known_numbers, strict=True):
            rank = np.searchsorted(known, values) / max(len(known), 1)
            columns.append(
                np.column_stack([np.where(np.isnan(values), 0.5, rank), np.isnan(values)])
            )
        for codes, known in zip(rows.extra_codes.T, self._known_codes, strict=True):
            if len(known) <= FEW_CATEGORIES:
                columns.append(codes[:, None] == known)
        return columns


@njit(cache=True, nogil=True)
def _between(position: np.ndarray, near: np.ndarray, distances: np.ndarray) -> int:
    """Fills in the distances among one row's neighbors, and counts them."""
    count = 0
    while count < len(near) and near[count] >= 0:
        for other in range(count + 1):
            squares = 0.0
            for axis in range(3):
                squares += (position[near[count], axis] - position[near[other], axis]) ** 2
            distances[count, other] = distances[other, count] = np.sqrt(squares)
        count += 1
    return count


@njit(cache=True, nogil=True, error_model="numpy")
def _kriging_weights(
    position: np.ndarray,
    near: np.ndarray,
    apart: np.ndarray,
    ranges: np.ndarray,
    nuggets: np.ndarray,
) -> np.ndarray:
    """Simple kriging weights under exponential covariances, which discount screened neighbors."""
    window = near.shape[1]
    weights = np.zeros((len(ranges), len(near), window))
    distances, system = np.empty((window, window)), np.empty((window, window))
    for row in range(len(near)):
        count = _between(position, near[row], distances)
        for scale in range(len(ranges)):
            solution = weights[scale, row]
            # A Cholesky factor and both substitutions: a LAPACK call costs more than these sizes.
            for i in range(count):
                for j in range(i + 1):
                    entry = (
                        1 + nuggets[scale] if i == j else np.exp(-distances[i, j] / ranges[scale])
                    )
                    for k in range(j):
                        entry -= system[i, k] * system[j, k]
                    system[i, j] = 1 / np.sqrt(entry) if i == j else entry * system[j, j]
                entry = np.exp(-apart[row, i] / ranges[scale])
                for k in range(i):
                    entry -= system[i, k] * solution[k]
                solution[i] = entry * system[i, i]
            for i in range(count - 1, -1, -1):
                solution[i] *= system[i, i]
                for k in range(i):
                    solution[k] -= system[i, k] * solution[i]
    return weights


@njit(cache=True, nogil=True, error_model="numpy")
def _systems(
    position: np.ndarray, near: np.ndarray, score: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each neighbor, how far those close to it read the same, and the mean of those alike.

    A lone reading, such as from a filtered tap, has little support. Homes on one system average
    out each other's measurement error.
    """
    window = near.shape[1]
    support, system = np.zeros(near.shape), np.zeros(near.shape)
    distances = np.empty((window, window))
    for row in range(len(near)):
        count = _between(position, near[row], distances)
        for i in range(count):
            own = score[near[row, i]]
            agreeing, everyone, total, weight = 0.0, 1e-9, own / 2, 0.5
            for j in range(count):
                if j != i:
                    other = score[near[row, j]]
                    alike = max(1 - 5 * (own - other) ** 2, 0.0) ** 3
                    closeness = 1 / (distances[i, j] + 0.5) ** 2
                    agreeing += closeness * alike
                    everyone += closeness
                    total += alike * other / (distances[i, j] + 3)
                    weight += alike / (distances[i, j] + 3)
            support[row, i], system[row, i] = agreeing / everyone, total / weight
    return support, system
