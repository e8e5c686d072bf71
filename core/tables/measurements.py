"""Laboratory results as intervals, however the file marks its non-detects."""

import re
from dataclasses import dataclass

import numpy as np

from core.results import Decision
from core.tables.cells import Cell, parse_column
from core.tables.columns import missing_noted
from core.tables.table import RawTable


@dataclass(frozen=True)
class Measurements:
    lower: np.ndarray
    upper: np.ndarray
    """Equal for a number; (0, limit) for a non-detect, where an unknown limit is NaN; both NaN if
    unmeasured."""
    below: np.ndarray
    decisions: tuple[Decision, ...] = ()


def measurements(
    table: RawTable, column: str, flag: str | None = None, limit: str | None = None
) -> Measurements:
    parsed = parse_column(table, column)
    below = parsed.are(Cell.BELOW) | (parsed.numbers == 0)
    upper = np.where(parsed.numbers > 0, parsed.numbers, np.nan)
    if flag:
        below |= table.cells[flag].str.strip().isin(["1", "<", "U"]).to_numpy()
    if limit:
        upper = np.where(below, parse_column(table, limit).numbers, upper)
    decisions = missing_noted(table, column, parsed.are(Cell.MISSING))
    return Measurements(np.where(below, 0, upper), upper, below, decisions)


def find_flag_column(table: RawTable, column: str) -> str | None:
    pattern = rf"LBD{re.escape(column[3:])}LC?|{re.escape(column)}_flag"
    return next((name for name in table.cells if re.fullmatch(pattern, name)), None)


def find_limit_column(table: RawTable, column: str) -> str | None:
    return next((name for name in table.cells if name == f"{column}_lod"), None)
