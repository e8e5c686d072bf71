"""How large an input may be."""

import io
import zipfile

from core.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_UNPACKED_MB = 1_000


def check_size(rows: int, columns: int) -> None:
    for count, limit, things in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has {count:,} {things}, more than the limit of {limit:,}. "
                "Leave out what the analysis does not need."
            )


def open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
        raise InputError(f"Unpacked, the file is larger than the limit of {MAX_UNPACKED_MB:,} MB.")
    return archive


def archive_members(archive: zipfile.ZipFile, *endings: str) -> list[str]:
    """Its files with these endings, without the shadow copies that macOS adds."""
    names = archive.namelist()
    return [name for name in names if name.lower().endswith(endings) and "__MACOSX" not in name]
