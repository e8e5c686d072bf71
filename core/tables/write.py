"""Tables to CSV."""

import io
from collections.abc import Iterable
from typing import BinaryIO

import pandas as pd

from core.tables.table import RawTable


def write_csv(pieces: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """Streams the pieces of one table."""
    for index, piece in enumerate(pieces):
        piece.to_csv(file, index=False, header=index == 0)


def csv_bytes(table: pd.DataFrame | Iterable[pd.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    write_csv([table] if isinstance(table, pd.DataFrame) else table, buffer)
    return buffer.getvalue()


def with_columns(table: RawTable, added: pd.DataFrame) -> pd.DataFrame:
    """Every input row with its cells unchanged, then the added columns, matched by position."""
    return pd.concat([table.cells.reset_index(drop=True), added.reset_index(drop=True)], axis=1)
