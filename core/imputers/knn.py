"""A vote among the k nearest measured rows, by place and water source."""

import numpy as np

from core.imputers.contract import NeighborImputer, Prediction
from core.imputers.rows import Rows, source_gap
from core.spatial.neighbors import NeighborIndex


class Knn(NeighborImputer):
    summary = "Takes a vote among the nearest measured homes, preferring the same water source."
    parameters = ("knn_neighbors", "knn_distance")

    @property
    def neighbors(self) -> int:
        return self.settings.knn_neighbors

    def describe(self) -> str:
        return (
            f"a vote among the {self.neighbors} nearest neighbors by "
            f"{self.settings.knn_distance.capitalize()} distance on location and water source"
        )

    def prepare(self, measured: Rows) -> list:
        self._sources = np.unique(measured.source)
        # Manhattan distance depends on the axes: make them the study's east, north and up.
        up = measured.position.mean(axis=0)
        self._axes = np.eye(3)
        if measured.position[:, 2].any() and up[:2].any():
            east = np.cross([0, 0, 1], up)
            axes = np.array([east, np.cross(up, east), up])
            self._axes = (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
        return []

    def points(self, rows: Rows) -> np.ndarray:
        # Two sources differ in two indicator columns, which together must make one gap.
        scale = 2 if self.settings.knn_distance == "manhattan" else np.sqrt(2)
        source = (rows.source[:, None] == self._sources) * source_gap(self.settings) / scale
        return np.hstack([(rows.position[:, :, None] * self._axes).sum(axis=1), source])

    def index(self, groups: np.ndarray | None = None) -> NeighborIndex:
        manhattan = self.settings.knn_distance == "manhattan"
        return NeighborIndex(self.points(self.training), groups, manhattan)

    def from_neighbors(self, rows: Rows, near: np.ndarray, apart: np.ndarray) -> Prediction:
        votes = self._level_shares(near, near >= 0)
        return Prediction.of(votes, self._likeliest(votes, rows))
