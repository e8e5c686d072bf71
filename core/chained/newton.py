"""The mode of a posterior by Newton's method, and draws from the normal curve around it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

MAX_STEPS = 100
# The squared distance left to the mode, in posterior standard deviations, before the last step.
TOLERANCE = 0.1


class Posterior(Protocol):
    def start(self) -> np.ndarray: ...

    def evaluate(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density, up to a constant, and its gradient."""

    def information(self) -> np.ndarray:
        """Minus the second derivatives, where the density was last evaluated."""


@dataclass(frozen=True)
class Mode:
    parameters: np.ndarray
    root: np.ndarray
    """The lower Cholesky factor of the information."""

    def noise(self, rng: np.random.Generator) -> np.ndarray:
        """A normal draw whose covariance is the inverse of the information."""
        normal = rng.standard_normal(len(self.parameters))
        return lapack.dtrtrs(self.root.T, normal)[0]


def solve(root: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return lapack.dpotrs(root.T, vector)[0]


def find_mode(
    posterior: Posterior, near: Mode | None, renew: bool, tolerance: float = TOLERANCE
) -> Mode:
    """Keeps the curvature of `near`, an earlier mode, for as long as it converges fast.

    With `renew`, the curvature returned is always that of this mode.
    """
    parameters = near.parameters if near else posterior.start()
    density, gradient = posterior.evaluate(parameters)
    root = near.root if near else np.linalg.cholesky(posterior.information())
    is_fresh, earlier = near is None, np.inf
    for _ in range(MAX_STEPS):
        step = solve(root, gradient)
        distance = step @ gradient
        is_slow = near is None or distance > earlier / 3
        if not is_fresh and (is_slow or (renew and distance <= tolerance)):
            root, is_fresh, earlier = np.linalg.cholesky(posterior.information()), True, np.inf
            continue
        if distance <= tolerance:
            return Mode(parameters + step, root)
        for _ in range(40):
            reached, gradient = posterior.evaluate(parameters + step)
            if reached >= density - 1e-10 * abs(density):
                break
            step = step / 2
        parameters, density, earlier, is_fresh = parameters + step, reached, distance, False
    return Mode(parameters, root)
