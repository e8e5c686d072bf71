"""A table as the user's file holds it."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import pandas as pd
from pydantic import Field

from core.results import Decision
from core.settings import Settings


class ReadSettings(Settings):
    section: ClassVar[str] = "read"

    sheet: str | None = Field(None, title="Sheet", description="The Excel sheet or GIS layer.")
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", title="Decimal mark", description="Needed only where 1,234 could be read both ways."
    )
    encoding: str | None = Field(
        None,
        title="Text encoding",
        description="Needed only if accents look wrong; for example utf-8, cp1252 or gb18030.",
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
