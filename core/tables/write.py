"""Tables to CSV."""

import io
from collections.abc import Iterable
from typing import BinaryIO

import pandas as pd


def write_csv(pieces: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """Streams the pieces of one table."""
    for index, piece in enumerate(pieces):
        piece.to_csv(file, index=False, header=index == 0)


def csv_bytes(table: pd.DataFrame | Iterable[pd.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    write_csv([table] if isinstance(table, pd.DataFrame) else table, buffer)
    return buffer.getvalue()
