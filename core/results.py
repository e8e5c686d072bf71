"""Results: frozen bundles of tables, arrays and JSON values, storable without pickle."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
)


def _store(value: Any, info: SerializationInfo) -> Any:
    return info.context.store(value) if info.context else value


def _load(value: Any, info: ValidationInfo) -> Any:
    return info.context.load(value) if info.context else value


# With an archive as pydantic's context, these become references to its members.
Table = Annotated[pd.DataFrame, PlainValidator(_load), PlainSerializer(_store)]
Array = Annotated[np.ndarray, PlainValidator(_load), PlainSerializer(_store)]


class Record(BaseModel):
    """Fields are `Table`, `Array` (numeric), `Settings`, other records and JSON values."""

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="constants")


class Decision(Record):
    """Something found in the data or decided for the user.

    `text` is a whole plain sentence. It may reach a shared report, so it never quotes an id or a
    coordinate; `rows` are the row numbers that the user sees in their file.
    """

    text: str
    rows: tuple[int, ...] = ()

    @classmethod
    def about(cls, text: str, rows: Iterable[int]) -> Self:
        return cls(text=text, rows=tuple(int(row) for row in rows))

    def example_rows(self, most: int = 5) -> str:
        shown = ", ".join(map(str, self.rows[:most]))
        return f"{shown} and {len(self.rows) - most:,} more" if len(self.rows) > most else shown


class Result(Record):
    """What an analysis returns. Subclasses add their tables and their settings, seed included."""

    decisions: tuple[Decision, ...] = ()
