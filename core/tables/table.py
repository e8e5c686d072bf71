"""A table as the user's file holds it."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field

from core.results import Decision
from core.settings import Settings


class ReadSettings(Settings):
    section: ClassVar[str] = "read"
    labels: ClassVar[dict[Any, str]] = {
        None: "Automatic",
        "auto": "Automatic",
        "point": "Point, as in 0.2",
        "comma": "Comma, as in 0,2",
    }

    sheet: str | None = Field(None, title="Sheet", description="The Excel sheet or GIS layer.")
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", title="Decimal mark", description="Needed only where 1,234 could be read both ways."
    )
    encoding: str | None = Field(
        None,
        title="Text encoding",
        description="Needed only if letters look wrong; for example cp1250, cp1251 or gb18030.",
    )
    keep_spellings: bool = Field(
        False,
        title="Keep spellings apart",
        description="Treats Well, well and WELL as three categories.",
    )


@dataclass(frozen=True)
class RawTable:
    cells: pd.DataFrame
    """Every cell as text, "" where empty, indexed by the row number that the user sees."""
    settings: ReadSettings
    decisions: tuple[Decision, ...] = ()
    decimal_mark: str = ""
    """A point or a comma, where the file as a whole shows which it uses."""
    notes: dict[str, str] = field(default_factory=dict)
    """What the file says about a column: its cell in a units row, or its variable label."""
    value_codes: dict[str, dict[str, float]] = field(default_factory=dict)
    """For a column shown by its value labels, the number behind each label."""
    geometry: tuple[str, ...] = ()
    """The x and y columns that were made from a GIS file's points."""
    sheets: tuple[str, ...] = ()
    """The file's sheets or layers."""

    def noting(self, *decisions: Decision) -> Self:
        return replace(self, decisions=self.decisions + decisions)
