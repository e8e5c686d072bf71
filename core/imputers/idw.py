"""Inverse distance weighting (equation 2.1 of Gu et al. 2021)."""

import numpy as np

from core.imputers.contract import NeighborImputer, Prediction
from core.imputers.rows import Rows


class Idw(NeighborImputer):
    summary = "Averages the nearest measurements, giving closer ones more weight."
    parameters = ("idw_neighbors", "power")
    needs_concentrations = True

    @property
    def neighbors(self) -> int:
        return self.settings.idw_neighbors

    def describe(self) -> str:
        return (
            f"inverse distance weighting of the {self.neighbors} nearest measurements "
            f"with power {self.settings.power:g}"
        )

    def estimate(self, near: np.ndarray, apart: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The concentrations, and the weights behind them."""
        nearest = apart[:, :1]
        with np.errstate(invalid="ignore"):
            weights = np.where(nearest == 0, apart == 0, (nearest / apart) ** self.settings.power)
        weights *= near >= 0
        return (weights * self.training.value[near]).sum(axis=1) / weights.sum(axis=1), weights

    def from_neighbors(self, rows: Rows, near: np.ndarray, apart: np.ndarray) -> Prediction:
        concentration, weights = self.estimate(near, apart)
        return Prediction.of(self._level_shares(near, weights), self._level_of(concentration))
