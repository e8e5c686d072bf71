"""Finds coordinates that cannot be right, by comparing each row with the bulk of the study."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial

import numpy as np

from core.spatial.ground import ground_positions

SAMPLE = 300
# Closer to the study than this, an odd place is more likely true than a slip.
NEAR_KM = 500.0
FAR_KM = 1000.0
ANOTHER_CONTINENT_KM = 5000.0


class Fault(IntEnum):
    NONE = 0
    EMPTY = 1
    ZERO = 2
    IMPOSSIBLE = 3
    FAR = 4
    SWAPPED = 5
    LOST_SIGN = 6


Repair = Callable[[np.ndarray], np.ndarray]
_SWAP: tuple[Fault, Repair] = Fault.SWAPPED, lambda xy: xy[:, ::-1]
_REPAIRS: list[tuple[Fault, Repair]] = [
    _SWAP,
    (Fault.LOST_SIGN, lambda xy: xy * (-1, 1)),
    (Fault.LOST_SIGN, lambda xy: xy * (1, -1)),
    (Fault.LOST_SIGN, lambda xy: -xy),
    (Fault.SWAPPED, lambda xy: xy[:, ::-1] * (-1, 1)),
]


def on_globe(xy: np.ndarray) -> np.ndarray:
    return (np.abs(xy[:, 0]) <= 180) & (np.abs(xy[:, 1]) <= 90)


def find_faults(
    xy: np.ndarray, geographic: bool, trusting: bool, mirrored: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `Fault`, and where it most likely belongs (NaN if there is no telling).

    A trusting check doubts only what is impossible. `mirrored` says that most longitudes are known
    to have lost their minus sign.
    """
    faults, repaired = np.zeros(len(xy), np.int8), xy.copy()
    if geographic:
        faults[~on_globe(xy)] = Fault.IMPOSSIBLE
        faults[(xy == 0).all(axis=1)] = Fault.ZERO
    faults[np.isnan(xy).any(axis=1)] = Fault.EMPTY
    reference = xy[faults == Fault.NONE]
    if geographic:
        turned = xy[faults == Fault.IMPOSSIBLE, ::-1]
        reference = np.vstack([reference, turned[on_globe(turned)]])
    if mirrored and not trusting:
        reference[:, 0] = -np.abs(reference[:, 0])
    repaired[faults > 0] = np.nan
    if len(reference) == 0:
        return faults, repaired

    center, radius, reach = _bulk(reference, geographic)
    distance = partial(_distance, center=center, geographic=geographic)
    away = distance(xy)
    outside = (faults == Fault.IMPOSSIBLE) | ((faults == 0) & (away > radius) & (not trusting))
    for fault, repair in _REPAIRS if geographic else [_SWAP]:
        rows = np.flatnonzero(outside)
        moved = repair(xy[rows])
        close = np.minimum(max(1.5 * reach, radius / 2), away[rows] / 2)
        fits = distance(moved) <= close
        faults[rows[fits]], repaired[rows[fits]], outside[rows[fits]] = fault, moved[fits], False
    rows = np.flatnonzero(outside & (faults == Fault.NONE))
    if geographic:
        faults[rows[_stray(xy[rows], away[rows], reach)]] = Fault.FAR
    else:
        faults[rows[away[rows] > max(FAR_KM, 10 * radius)]] = Fault.FAR
        faults[rows[(xy[rows] == 0).all(axis=1)]] = Fault.ZERO
    repaired[np.isin(faults, (Fault.FAR, Fault.ZERO))] = np.nan
    return faults, repaired


def _distance(xy: np.ndarray, center: np.ndarray, geographic: bool) -> np.ndarray:
    offsets = ground_positions(xy, geographic) - ground_positions(center[None], geographic)
    km = np.linalg.norm(offsets, axis=1)
    return np.where(on_globe(xy), km, np.inf) if geographic else km


def _between(xy: np.ndarray, geographic: bool) -> np.ndarray:
    positions = ground_positions(xy, geographic)
    return np.linalg.norm(positions[:, None] - positions, axis=2)


def _bulk(xy: np.ndarray, geographic: bool) -> tuple[np.ndarray, float, float]:
    """The center of the tightest half of the rows, the radius beyond which a row is suspect, and
    how far the rows within that radius reach."""
    ordered = np.sort(xy[:, 0] + 1j * xy[:, 1])[:: len(xy) // SAMPLE + 1]
    sample = np.column_stack([ordered.real, ordered.imag])
    between = _between(sample, geographic)
    spreads = np.quantile(between, 0.5, axis=1, method="lower")
    best = int(np.argmin(spreads))
    # A plane has no natural scale, so there the study's own width sets it.
    width = np.quantile(between[best], 0.8, method="lower") or np.inf
    radius = max(4 * spreads[best], NEAR_KM) if geographic else 20 * width
    center, bulk = sample[best], sample[between[best] <= radius]
    away = _distance(xy, center, geographic)
    reach = float(away[away <= radius].max())
    if geographic and (repair := _whole_repair(bulk)):
        center = repair(center[None])[0]
        radius = NEAR_KM if reach < NEAR_KM else max(radius, _between(repair(bulk), True).max())
        reach = float(_distance(repair(bulk), center, True).max())
        radius = max(radius, 1.5 * reach)
    return center, radius, reach


def _whole_repair(bulk: np.ndarray) -> Repair | None:
    """The slip that put most of the study where nobody lives, if one explains it."""
    if _inhabited(bulk).mean() >= 0.2:
        return None
    for _, repair in _REPAIRS:
        moved = repair(bulk)
        # Minus signs get lost, but hardly appear from nowhere in a whole file.
        if (moved < 0).sum() >= (bulk < 0).sum() and _inhabited(moved, 0.1).mean() >= 0.9:
            return repair
    return None


def _stray(xy: np.ndarray, away: np.ndarray, reach: float) -> np.ndarray:
    """Far places that are at sea, half filled in, or alone on another continent."""
    if len(xy) == 0:
        return np.zeros(0, bool)
    half_filled = (xy[:, 0] == xy[:, 1]) | (xy == 0).any(axis=1)
    places, codes = np.unique(xy, axis=0, return_inverse=True)
    if len(places) > SAMPLE:
        return half_filled
    alone = (_between(places, True) < NEAR_KM).sum(axis=1) < 3
    unlikely = ~_inhabited(places)[codes] | (away > ANOTHER_CONTINENT_KM)
    return half_filled | (alone[codes] & unlikely & (away > max(FAR_KM, 3 * reach)))


def _inhabited(xy: np.ndarray, margin: float = 1.0) -> np.ndarray:
    """Within `margin` degrees of land, and short of the polar ice."""
    import shapely

    from core.spatial.outlines import bundled

    near = np.zeros(len(xy), bool)
    points = shapely.STRtree(shapely.points(xy))
    near[points.query(bundled("countries").shapes, "dwithin", distance=margin)[1]] = True
    return near & on_globe(xy) & (xy[:, 1] > -60) & (xy[:, 1] < 75)
