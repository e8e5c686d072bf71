"""What imputing and validating a study return."""

from enum import IntEnum

import numpy as np

from core.imputers.settings import ImputeSettings
from core.results import Array, Result
from core.study.study import Levels


class Status(IntEnum):
    MEASURED = 0
    IMPUTED = 1
    CENSORED = 2
    BELOW_THRESHOLD = 3
    NOT_IMPUTABLE = 4


class Imputation(Result):
    """Each array has one entry for each row of the study."""

    settings: ImputeSettings
    levels: Levels
    method: str
    """The method with its settings, as a phrase."""
    status: Array
    """Before any threshold."""
    level: Array
    """The measured or most probable level; -1 if not imputable."""
    confidence: Array
    """1 if measured; NaN if not imputable."""
    probabilities: Array
    held_out: Array
    """Measured rows' probabilities without their own value, where fitting gave them; else NaN."""
    note: Array
    """An index into `notes`."""
    notes: tuple[str, ...]

    def status_at(self, threshold: float) -> np.ndarray:
        """A censored row is a measurement, so no threshold removes it."""
        below = (self.status == Status.IMPUTED) & (self.confidence < threshold)
        return np.where(below, Status.BELOW_THRESHOLD, self.status)

    def kept(self, threshold: float) -> np.ndarray:
        return self.status_at(threshold) < Status.BELOW_THRESHOLD


class Validation(Result):
    """Predictions for measured rows by models that never saw their location."""

    settings: ImputeSettings
    scheme: str
    """In words, such as "leave-one-out" or "10-fold"."""
    rows: Array
    """The scored rows' positions in the study. The other arrays follow this one."""
    truth: Array
    level: Array
    confidence: Array
    probabilities: Array
    unscored: int
    seconds: float

    @property
    def wrong(self) -> np.ndarray:
        return self.level != self.truth

    @property
    def error(self) -> float:
        return float(self.wrong.mean()) if len(self.rows) else np.nan

    @property
    def draw_error(self) -> float:
        """The paper's measure for PAMRF: the mean error over the draws."""
        return 1 - float(self.probabilities[np.arange(len(self.rows)), self.truth].mean())

    @property
    def brier(self) -> float:
        truth = np.eye(self.probabilities.shape[1])[self.truth]
        return float(((self.probabilities - truth) ** 2).sum(axis=1).mean())
