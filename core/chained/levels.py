"""Models for a categorical variable: multinomial, of which logistic is a case, and ordered."""

import numpy as np
from scipy import special

from core.chained.design import HELD_AT_ZERO
from core.chained.matrix import Matrix
from core.chained.newton import Mode

WEIGHTS_AT_ONCE = 4_000_000
MAX_INTERCEPT_STEPS = 20


class Multinomial:
    """Parameters are the log-odds of each level against level 0, level by level."""

    def __init__(self, matrix: Matrix, codes: np.ndarray, precision: np.ndarray) -> None:
        self._matrix = matrix
        self._counts = np.bincount(codes)
        self._own = codes * len(codes) + np.arange(len(codes))
        self._precision, levels = precision, len(self._counts)
        # Every pair of levels gets the same prior, so it does not matter which one is level 0.
        self._contrasts = 2 * (np.eye(levels - 1) - 1 / levels)

    def start(self) -> np.ndarray:
        slopes = np.zeros((len(self._contrasts), len(self._precision)))
        slopes[:, 0] = np.log(self._counts[1:] / self._counts[0])
        return slopes.ravel()

    def chances(self, matrix: Matrix, parameters: np.ndarray) -> np.ndarray:
        """Levels by rows."""
        odds = np.zeros((len(self._counts), len(matrix)))
        odds[1:] = matrix.times(parameters.reshape(len(odds) - 1, -1))
        odds -= odds.max(axis=0)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=0)
        return odds

    def evaluate(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        self._chances = self.chances(self._matrix, parameters)
        residuals = -self._chances
        residuals.ravel()[self._own] += 1
        pull = (self._contrasts @ parameters.reshape(len(residuals) - 1, -1)) * self._precision
        fit = np.log(self._chances.ravel()[self._own] + 1e-300).sum()
        gradient = self._matrix.totals(residuals[1:]) - pull
        return fit - 0.5 * pull.ravel() @ parameters, gradient.ravel()

    def information(self) -> np.ndarray:
        free, width = len(self._contrasts), len(self._precision)
        first, second = np.tril_indices(free)
        blocks = np.zeros((width, width, len(first)))
        stride = max(WEIGHTS_AT_ONCE // len(first), 1)
        for row in range(0, self._chances.shape[1], stride):
            chances = self._chances[1:, row : row + stride]
            weights = chances[first] * ((first == second)[:, None] - chances[second])
            blocks += self._matrix.weighted_products(weights.T, row)
        blocks[np.diag_indices(width)] += np.outer(self._precision, self._contrasts[first, second])
        whole = np.empty((free, width, free, width))
        whole[first, :, second] = whole[second, :, first] = blocks.transpose(2, 0, 1)
        return whole.reshape(free * width, -1)

    def draw(self, mode: Mode, matrix: Matrix, rng: np.random.Generator) -> np.ndarray:
        chances = self.chances(matrix, self._drawn_parameters(mode, rng))
        return (chances.cumsum(axis=0)[:-1] < rng.random(len(matrix))).sum(axis=0)

    def _drawn_parameters(self, mode: Mode, rng: np.random.Generator) -> np.ndarray:
        """A normal draw, with intercepts that give each level the total that the draw implies.

        Noise in many slopes raises a rare level's mean chance, which the true posterior offsets
        in the intercept and its normal approximation does not.
        """
        noise, intercepts = mode.noise(rng), slice(None, None, len(self._precision))
        parameters = mode.parameters + noise
        shifts = mode.root[intercepts] @ (noise @ mode.root)
        totals = self._counts * np.exp(np.append(-shifts.sum(), shifts) / self._counts)
        totals *= self._counts.sum() / totals.sum()
        chances = self.chances(self._matrix, parameters)
        for _ in range(MAX_INTERCEPT_STEPS):
            reached = chances[1:].sum(axis=1)
            curvature = np.diag(reached + 1e-3) - chances[1:] @ chances[1:].T
            step = np.linalg.solve(curvature, totals[1:] - reached)
            step /= max(np.abs(step).max(), 1)
            parameters[intercepts] += step
            if np.abs(step).max() < 0.1:
                break
            chances[1:] *= np.exp(step)[:, None]
            chances /= chances.sum(axis=0)
        return parameters


class Ordered:
    """Proportional odds: P(level ≤ k) = expit(cut k − x′β). Parameters are β, then the cuts.

    The design's intercept is held at 0, since the cuts take its place.
    """

    def __init__(self, matrix: Matrix, codes: np.ndarray, precision: np.ndarray) -> None:
        self._matrix, self._codes = matrix, codes
        self._width, self._cuts = len(precision), int(codes.max())
        self._precision = np.concatenate(
            [[HELD_AT_ZERO], precision[1:], np.full(self._cuts, precision[0])]
        )

    def start(self) -> np.ndarray:
        shares = np.bincount(self._codes).cumsum()[:-1] / len(self._codes)
        return np.concatenate([np.zeros(self._width), special.logit(shares)])

    def evaluate(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        edges = np.concatenate([[-np.inf], parameters[self._width :], [np.inf]])
        gaps = np.diff(edges)
        if (gaps <= 0).any():
            return -np.inf, parameters
        linear = self._matrix.times(parameters[: self._width])
        # A level's chance is under × over × (1 − exp(−gap)), which keeps the tails exact.
        self._under = special.expit(edges[self._codes + 1] - linear)
        self._over = special.expit(linear - edges[self._codes])
        counts, room = np.bincount(self._codes), -np.expm1(-gaps)
        fit = np.log(self._under * self._over + 1e-300).sum() + counts @ np.log(room)
        widen = counts * (1 - room) / room
        self._gap_information = widen / room
        upper = np.bincount(self._codes, 1 - self._under) + widen
        lower = np.bincount(self._codes, 1 - self._over) + widen
        slopes = self._matrix.totals(self._under - self._over)
        pull = self._precision * parameters
        gradient = np.concatenate([slopes, upper[:-1] - lower[1:]]) - pull
        return fit - 0.5 * pull @ parameters, gradient

    def information(self) -> np.ndarray:
        rows = np.arange(len(self._codes))
        by_edge = np.zeros((len(rows), self._cuts + 2))
        by_edge[rows, self._codes + 1] = self._under * (1 - self._under)
        by_edge[rows, self._codes] = self._over * (1 - self._over)
        slopes = self._matrix.weighted_products(by_edge.sum(axis=1, keepdims=True))[:, :, 0]
        mixed = -self._matrix.totals(by_edge[:, 1:-1].T).T
        gaps = np.diff(np.eye(self._cuts + 2), axis=0)[:, 1:-1]
        cuts = np.diag(-mixed[0]) + gaps.T * self._gap_information @ gaps
        return np.block([[slopes, mixed], [mixed.T, cuts]]) + np.diag(self._precision)

    def draw(self, mode: Mode, matrix: Matrix, rng: np.random.Generator) -> np.ndarray:
        parameters = mode.parameters + mode.noise(rng)
        latent = matrix.times(parameters[: self._width]) + rng.logistic(size=len(matrix))
        return np.searchsorted(np.sort(parameters[self._width :]), latent)
