"""Sparse design matrices. The part that no imputation can change is built once."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy import sparse

from core.chained.variables import Coded

Term = tuple[int, ...]
"""One variable, or the product of several."""

# Weak normal priors, as standard deviations. They matter only where the data say next to nothing.
LEVEL_PRIOR_SD = 2.5
SLOPE_PRIOR_SD = 5.0
INTERCEPT_PRIOR_SD = 100.0
HELD_AT_ZERO = 1e12
"""The prior precision of a coefficient that is not estimated."""


class Design:
    """An intercept and these terms, for these rows."""

    def __init__(self, coded: Coded, terms: Sequence[Term], rows: np.ndarray) -> None:
        self._coded, self.rows = coded, rows
        unsettled = coded.missing[:, rows].any(axis=1)
        widths = [term_width(coded, term) for term in terms]
        starts = 1 + np.cumsum([0, *widths])
        self.width = int(starts[-1])
        self.columns = [slice(starts[at], starts[at + 1]) for at in range(len(terms))]
        prior_sd = [LEVEL_PRIOR_SD if coded.reference[t[0]] >= 0 else SLOPE_PRIOR_SD for t in terms]
        self.precision = np.repeat([INTERCEPT_PRIOR_SD, *prior_sd], [1, *widths]) ** -2.0

        factors = np.full((len(terms), max(map(len, terms), default=1)), -1)
        for at, term in enumerate(terms):
            factors[at, : len(term)] = term
        changing = np.array([unsettled[list(term)].any() for term in terms], bool)
        self.is_fixed = not changing.any()
        self._changing = factors[changing], starts[:-1][changing]
        self._is_fixed_column = np.repeat([True, *~changing], [1, *widths])
        count = len(rows)
        ones = np.ones(count), np.zeros(count, np.int32), np.arange(count + 1, dtype=np.int32)
        fixed = self._extended(ones, coded.data, factors[~changing], starts[:-1][~changing])
        self._fixed = tuple(part.copy() for part in fixed)

    def matrix(self, data: np.ndarray) -> sparse.csr_array:
        parts = self._fixed if self.is_fixed else self._extended(self._fixed, data, *self._changing)
        return sparse.csr_array(parts, shape=(len(self.rows), self.width))

    def aliased(self) -> np.ndarray:
        """The columns that these rows can never tell from others, whatever is imputed."""
        fixed = sparse.csr_array(self._fixed, shape=(len(self.rows), self.width))
        return self._is_fixed_column & ~independent_columns(fixed)

    def _extended(
        self, base: tuple, data: np.ndarray, factors: np.ndarray, starts: np.ndarray
    ) -> tuple:
        room = len(base[0]) + len(self.rows) * len(factors)
        values, columns, ends = np.empty(room), np.empty(room, np.int32), np.zeros_like(base[2])
        coding = self._coded.reference, self._coded.widths
        _append_terms(*base, data, self.rows, factors, starts, *coding, values, columns, ends)
        return values[: ends[-1]], columns[: ends[-1]], ends


def term_width(coded: Coded, term: Term) -> int:
    return int(coded.widths[list(term)].prod())


def weighted_products(matrix: sparse.csr_array, weights: np.ndarray, first: int = 0) -> np.ndarray:
    """X′WX for each column of weights, along the last axis. Weights start at row `first`."""
    width = matrix.shape[1]
    half = np.zeros((width, width, weights.shape[1]))
    ends = matrix.indptr[first : first + len(weights) + 1]
    _add_products(matrix.data, matrix.indices, ends, np.ascontiguousarray(weights), half)
    whole = half + half.transpose(1, 0, 2)
    whole[np.arange(width), np.arange(width)] /= 2
    return whole


def cross_products(matrix: sparse.csr_array) -> np.ndarray:
    return weighted_products(matrix, np.ones((matrix.shape[0], 1)))[:, :, 0]


def independent_columns(matrix: sparse.csr_array) -> np.ndarray:
    """Which columns add something to those before them."""
    products = cross_products(matrix)
    root, adds = np.zeros_like(products), np.zeros(len(products), bool)
    for column in range(len(products)):
        rest = products[column:, column] - root[column:, :column] @ root[column, :column]
        adds[column] = rest[0] > 1e-9 * products[column, column]
        if adds[column]:
            root[column:, column] = rest / np.sqrt(rest[0])
    return adds


@njit(cache=True, nogil=True)
def _append_terms(
    base_values: np.ndarray,
    base_columns: np.ndarray,
    base_ends: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    factors: np.ndarray,
    starts: np.ndarray,
    reference: np.ndarray,
    widths: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
) -> None:
    at = 0
    for row in range(len(rows)):
        for entry in range(base_ends[row], base_ends[row + 1]):
            values[at], columns[at] = base_values[entry], base_columns[entry]
            at += 1
        for term in range(len(factors)):
            value, column = 1.0, 0
            for place in range(factors.shape[1]):
                variable = factors[term, place]
                if variable < 0:
                    break
                cell = data[variable, rows[row]]
                if reference[variable] < 0:
                    value *= cell
                else:
                    value *= cell != reference[variable]
                    column = column * widths[variable] + int(cell) - (cell > reference[variable])
            values[at], columns[at] = value, starts[term] + column
            at += value != 0
        ends[row + 1] = at


@njit(cache=True, nogil=True)
def _add_products(
    values: np.ndarray, columns: np.ndarray, ends: np.ndarray, weights: np.ndarray, half: np.ndarray
) -> None:
    blocks = weights.shape[1]
    for row in range(len(weights)):
        # Unsigned indices spare the check for negative ones.
        begin, end = np.uint64(ends[row]), np.uint64(ends[row + 1])
        for first in range(begin, end):
            left = np.uint64(columns[first])
            if blocks == 1:
                weight = values[first] * weights[row, 0]
                for second in range(first, end):
                    half[left, np.uint64(columns[second]), 0] += weight * values[second]
                continue
            for second in range(first, end):
                product, right = values[first] * values[second], np.uint64(columns[second])
                for block in range(blocks):
                    half[left, right, block] += product * weights[row, block]
