"""The unit of each concentration, wherever the file states it."""

import re

import numpy as np
import pandas as pd

from core.study.headers import terms
from core.tables.cells import UNIT_IN_CELL
from core.tables.measurements import RESULT_WORDS
from core.tables.names import plain, vocabulary, words
from core.tables.table import RawTable

PER_MG_L = {"mg/L": 1.0, "µg/L": 1e3, "ng/L": 1e6, "g/L": 1e-3}

_LITER = r" ?(per )?(l|lt|ltr|liter|litre|dm3)"
_SPELLINGS = {
    "mg/L": rf"(mg|milligrams?){_LITER}|ppm|ug ?ml|mg f l",
    "µg/L": rf"(ug|mcg|micrograms?){_LITER}|ppb|ng ?ml",
    "ng/L": rf"ng{_LITER}",
    "g/L": rf"g{_LITER}",
    "mg/kg": "mg ?kg",
    "µmol/L": rf"umol{_LITER}",
    "mmol/L": rf"(mmol|meq){_LITER}",
}
_UNIT_WORDS = vocabulary("unit units uom unidad unidades unidade unite einheit")


def unit_in(text: str) -> str:
    """The unit that a header or a cell names; "" if none."""
    # A micro sign that lost its encoding must not leave "g/L" behind.
    spaced = " ".join(words(re.sub(r"[?\ufffd](?=g)", "u", plain(text)).replace("aug/", "ug/")))
    for unit, spelling in _SPELLINGS.items():
        if re.search(rf"(?<![a-z])({spelling})(?![a-z])", spaced):
            return unit
    return ""


def stated_units(table: RawTable, value: str, limit: str | None) -> np.ndarray:
    """Each row's unit. A row with no number of its own takes that of its detection limit."""
    units = _column_units(table, value)
    if limit:
        of_limits = _column_units(table, limit)
        rows = (of_limits != "") & ~table.cells[value].str.contains("[1-9]").to_numpy()
        units[rows] = of_limits[rows]
    return units


def _column_units(table: RawTable, value: str) -> np.ndarray:
    """Each row's unit, from its cell, a unit column, the header or a units row; "" if none."""
    units = np.full(len(table.cells), unit_in(value) or unit_in(table.notes.get(value, "")), object)
    allowed = _UNIT_WORDS | RESULT_WORDS | set(words(value)) | {"code", "cd", "of", "name"}
    columns = [
        name for name in table.cells if terms(name) & _UNIT_WORDS and set(words(name)) <= allowed
    ]
    columns.sort(key=lambda name: -len(terms(name) & terms(value)))
    for name in columns[:1]:
        codes, texts = pd.factorize(table.cells[name])
        named = np.array([unit_in(text) for text in texts], object)[codes]
        units = np.where(named != "", named, units)
    cells = table.cells[value]
    inside = cells.str.contains(UNIT_IN_CELL, case=False).to_numpy()
    units[inside] = [unit_in(cell) for cell in cells[inside]]
    return units
