"""What a result file holds, whether it goes to a folder or into a zip."""

from collections.abc import Callable, Iterable
from typing import IO, BinaryIO, TypeAlias, cast

import pandas as pd

from core.tables.write import write_csv

Content: TypeAlias = bytes | Callable[[], bytes] | pd.DataFrame | Iterable[pd.DataFrame]
"""A file's bytes, a table for a CSV file, or a long table in pieces."""


def write_content(content: Content, file: IO[bytes]) -> None:
    if isinstance(content, bytes) or callable(content):
        file.write(content if isinstance(content, bytes) else content())
    else:
        write_csv([content] if isinstance(content, pd.DataFrame) else content, cast(BinaryIO, file))
