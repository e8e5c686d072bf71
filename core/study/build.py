"""A table and its settings to a study."""

import numpy as np

from core.errors import InputError
from core.study.coordinates import read_coordinates
from core.study.settings import DEFAULT_CUTS_MG_L, StudySettings
from core.study.study import Levels, Study
from core.tables.columns import Categories, categories, find_column
from core.tables.measurements import measurements
from core.tables.table import RawTable


def build_study(table: RawTable, settings: StudySettings) -> Study:
    roles = {}
    hints = {"id": "id", "value": "fluor", "region": "county", "source": "water_source"}
    for role, hint in hints.items():
        given = getattr(settings, role)
        guess = next((c for c in table.cells if c.lower().startswith((hint, role))), "")
        roles[role] = guess if given is None else given and find_column(table, given)
    if not roles["value"]:
        raise InputError("Name the measurement's column with --value.")
    place = read_coordinates(table, settings.x, settings.y, settings.crs)
    found = measurements(table, roles["value"])
    cuts = settings.cuts or DEFAULT_CUTS_MG_L
    upper = np.where(found.below & np.isnan(found.upper), cuts[0], found.upper)
    measured = np.isfinite(found.lower)
    lowest = np.searchsorted(cuts, found.lower, "right")
    highest = np.where(found.below, np.searchsorted(cuts, upper, "left"), lowest)
    one = Categories(np.zeros(len(upper), int), ("All",))
    names = tuple(f"Level {level}" for level in range(len(cuts) + 1))
    return Study(
        table=table,
        settings=settings.changed(**roles, x=place.x, y=place.y),
        levels=Levels(analyte="Fluoride", unit="mg/L", cuts=cuts, names=names),
        ids=(table.cells[roles["id"]] if roles["id"] else table.cells.index.astype(str)).to_numpy(),
        xy=place.xy,
        geographic=place.geographic,
        lower=found.lower,
        upper=upper,
        lowest_level=np.where(measured, lowest, -1),
        highest_level=np.where(measured, highest, -1),
        region=categories(table, roles["region"]) if roles["region"] else one,
        source=categories(table, roles["source"]) if roles["source"] else one,
        precision=None,
        unusable=place.unusable,
        decisions=found.decisions,
    )
