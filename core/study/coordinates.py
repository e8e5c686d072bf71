"""Where each row is."""

from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.results import Decision
from core.tables.columns import find_column, numbers
from core.tables.table import RawTable


@dataclass(frozen=True)
class Coordinates:
    x: str
    y: str
    xy: np.ndarray
    """Longitude and latitude if geographic, else planar meters. NaN where unusable."""
    geographic: bool
    unusable: np.ndarray
    """Why a row's place cannot be used; "" if it can."""
    decisions: tuple[Decision, ...]


def read_coordinates(table: RawTable, x: str | None, y: str | None, crs: str | None) -> Coordinates:
    x = x or next((c for c in table.cells if c.lower().startswith("lon") or c == "x"), None)
    y = y or next((c for c in table.cells if c.lower().startswith("lat") or c == "y"), None)
    if not x or not y:
        raise InputError("Name the coordinate columns with --x and --y.")
    x, y = find_column(table, x), find_column(table, y)
    xy = np.column_stack([numbers(table, x).values, numbers(table, y).values])
    empty = np.isnan(xy).any(axis=1)
    xy[empty] = np.nan
    geographic = crs != "planar" and bool(np.nanmedian(np.abs(xy)) <= 180)
    unusable = np.where(empty, "No coordinates.", "").astype(object)
    return Coordinates(x, y, xy, geographic, unusable, ())
