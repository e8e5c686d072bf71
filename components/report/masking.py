"""Keeping counts small enough to point at a person out of a report."""

import re

import pandas as pd

from core.mapping.privacy import FEWEST_HOMES

FEWEST = FEWEST_HOMES


def shown_table(table: pd.DataFrame) -> pd.DataFrame:
    """As text. A row with a small count loses its decimals too, which would give it away."""
    counts = table.select_dtypes("integer")
    small = (counts > 0) & (counts < FEWEST)
    shown = table.astype(object).where(table.notna(), "").astype(str)
    for column in counts:
        shown[column] = counts[column].map("{:,}".format).mask(small[column], f"< {FEWEST}")
    for column in table.select_dtypes("float"):
        text = table[column].map(
            lambda each: f"{each:,.0f}" if abs(each) >= 1000 else f"{each:.3g}"
        )
        shown[column] = text.mask(small.any(axis=1) | table[column].isna(), "")
    return shown


def shown_sentence(text: str) -> str:
    """A decision starts with the number of rows that it concerns."""
    return re.sub(rf"^[1-{FEWEST - 1}] (\w+?)s?\b", _fewer, text)


def _fewer(found: re.Match[str]) -> str:
    noun = found[1] + "s" if found[1] in ("row", "cell", "value") else found[0][2:]
    return f"Fewer than {FEWEST} {noun}"
