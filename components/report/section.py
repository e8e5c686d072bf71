"""What one analysis contributes to the report."""

from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Section:
    """All text is plain. Nothing here may hold an id, a home's place or a single row's values."""

    title: str
    methods: str
    """A paragraph for a manuscript, written from the settings really used."""
    findings: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By caption. Integer columns are counts of people, and small ones are masked."""
    figures: dict[str, go.Figure] = field(default_factory=dict)
    """By caption. Scatter, bar and heat map traces only, since Word gets them redrawn."""
    images: dict[str, bytes] = field(default_factory=dict)
    """Finished PNG files, by caption."""
    references: tuple[str, ...] = ()
