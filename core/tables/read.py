"""Any supported file to a table of text."""

import io

import pandas as pd

from core.tables.table import RawTable, ReadSettings
from core.tables.upload import Upload


def read_table(upload: Upload, settings: ReadSettings) -> RawTable:
    text = io.BytesIO(upload.content)
    cells = pd.read_csv(text, dtype=str, keep_default_na=False, encoding_errors="replace")
    cells.index += 2
    return RawTable(cells, settings)


def table_from_frame(frame: pd.DataFrame) -> RawTable:
    """The table that the frame would give if it were saved and uploaded."""
    return read_table(Upload("frame.csv", frame.to_csv(index=False).encode()), ReadSettings())
