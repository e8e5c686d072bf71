"""How often a method is wrong about measured rows that it was not shown."""

import time

import numpy as np

from core.imputers.contract import Imputer, Prediction
from core.imputers.rows import Rows
from core.imputers.settings import ImputeSettings
from core.jobs.parallel import parallel_map
from core.jobs.progress import Progress
from core.results import Decision
from core.stats.folds import grouped_folds
from core.study.study import Study
from core.validation.gaps import block_codes, matching_block_km
from core.validation.regions import QUERIES_PER_TASK, prepared, usable_regions
from core.validation.results import Validation

FOLDS = 10
REFITS_PER_TASK = 16


def validate(study: Study, settings: ImputeSettings, progress: Progress) -> Validation:
    started = time.perf_counter()
    imputer, rows, _ = prepared(study, settings)
    measured = rows.measured
    groups, scheme = validation_groups(study, rows, settings)
    predicted, folded = cross_validate(imputer, measured, groups, progress)

    decisions = []
    if folded and imputer.within_regions:
        decisions.append(
            Decision(
                text=f"Regions with over {imputer.leave_one_out_limit:,} measured rows were "
                f"validated in {FOLDS} folds, since refitting for each row would take too long."
            )
        )
    if folded and settings.validation == "leave-one-out":
        scheme = f"{FOLDS}-fold" if folded == len(measured) else f"leave-one-out and {FOLDS}-fold"
    scored = predicted.level >= 0
    if not scored.all():
        decisions.append(
            Decision.about(
                f"{(~scored).sum():,} measured rows were not scored, because their region is too "
                "thin or leaving them out left nothing to train on.",
                np.sort(study.table.cells.index[measured.index[~scored]]),
            )
        )
    return Validation(
        settings=settings,
        scheme=scheme,
        rows=measured.index[scored],
        truth=measured.level[scored],
        level=predicted.level[scored],
        confidence=predicted.confidence[scored],
        probabilities=predicted.probabilities[scored],
        unscored=int((~scored).sum()),
        seconds=time.perf_counter() - started,
        decisions=tuple(decisions),
    )


def validation_groups(study: Study, rows: Rows, settings: ImputeSettings) -> tuple[np.ndarray, str]:
    """A code for each measured row, shared by those left out together, and the scheme's name."""
    measured = rows.measured
    if settings.validation == "blocked":
        width = settings.block_km or matching_block_km(study, rows)
        return block_codes(study, measured, width), f"spatially blocked ({width:.3g} km)"
    groups = measured.location if settings.hold_out == "location" else np.arange(len(measured))
    return groups, "leave-one-out"


def cross_validate(
    imputer: Imputer, measured: Rows, groups: np.ndarray, progress: Progress
) -> tuple[Prediction, int]:
    """Held-out predictions, and for how many rows folds had to stand in for single groups."""
    tasks, folded, limit = [], 0, imputer.leave_one_out_limit
    for _, where in usable_regions(imputer, measured):
        rows, own = measured[where], np.unique(groups[where], return_inverse=True)[1]
        if own.max() == 0:
            continue
        if limit is None:
            batch = np.arange(len(rows)) // QUERIES_PER_TASK
        elif len(rows) > limit:
            batch = grouped_folds(own, FOLDS, np.random.default_rng(imputer.settings.seed))
            own = own if imputer.refits_per_batch else batch
            folded += len(rows)
        else:
            batch = own // REFITS_PER_TASK
        tasks += [(where, rows, own, np.flatnonzero(batch == each)) for each in np.unique(batch)]

    def predict(
        task: tuple[np.ndarray, Rows, np.ndarray, np.ndarray],
    ) -> tuple[np.ndarray, Prediction]:
        where, rows, own, held = task
        return where[held], imputer.cross_predict(rows, own, held)

    name = ImputeSettings.labels[imputer.settings.method]
    parts = parallel_map(predict, tasks, progress, f"Validating {name}")
    return Prediction.assembled(len(measured), imputer.level_count, parts), folded
