"""A blank study file to fill in."""

import pandas as pd

from core.tables.export import export_table

COLUMNS = {
    "id": "Any name or number for the participant. Optional.",
    "longitude": "Decimal degrees, negative in the west: -79.05.",
    "latitude": "Decimal degrees, negative in the south: 35.91.",
    "fluoride_mg_l": "The result in mg/L; <0.2 for a non-detect; empty if not measured.",
    "county": "The county or other region. Optional.",
    "water_source": "For example well or other. Optional.",
    "caries": "An outcome, such as 1 or 0. Add as many outcomes and covariates as you like.",
}


def blank_template() -> bytes:
    """An Excel workbook, whose second sheet explains the columns."""
    return export_table(pd.DataFrame(columns=list(COLUMNS), dtype="str"), "xlsx", COLUMNS)
