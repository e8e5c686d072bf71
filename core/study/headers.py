"""What headers and cells say about a column, in the languages that water data comes in."""

import re
from difflib import get_close_matches

from core.tables.cells import Cell, parse_cells, sampled
from core.tables.names import IMPUTED_PREFIX, plain, vocabulary, words
from core.tables.table import RawTable

# Words that are one slip away from a role's name, and mean something else.
_LOOK_ALIKES = vocabulary(
    "altitude altitud attitude magnitude chloride chlorides chlorid florida fluorene fluorosis"
    " longitudinal fluoridated fluoridation"
)


def own_columns(table: RawTable) -> list[str]:
    """The columns that can have a role: never those that an imputation added."""
    added = re.compile(rf"{IMPUTED_PREFIX}(level|status|confidence|note|p\d)")
    return [name for name in table.cells if not added.match(plain(name).strip())]


def terms(header: str) -> set[str]:
    """Its words, also with numbers set apart: "lat83" has the term "lat"."""
    whole = words(header)
    return {*whole, *(part for word in whole for part in re.findall(r"\D+", word))}


def mentions(header: str, names: frozenset[str]) -> bool:
    """Whether a word of the header is one of the names, or a slip of the pen for a long one."""
    found = terms(header)
    long_names = [name for name in names if len(name) >= 7]
    return bool(found & names) or any(
        word.startswith(tuple(long_names)) or get_close_matches(word, long_names, 1, 0.8)
        for word in found - _LOOK_ALIKES
        if len(word) >= 6
    )


def numeric_share(table: RawTable, column: str) -> float:
    """The share of numbers and non-detects among the cells that say anything."""
    parsed = parse_cells(sampled(table, column))
    numeric = parsed.are(Cell.NUMBER, Cell.BELOW, Cell.ABOVE).sum()
    return float(numeric / max(numeric + parsed.are(Cell.TEXT).sum(), 1))
