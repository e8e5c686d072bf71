"""Charts of an estimated effect, and of its behavior in simulation."""

import pandas as pd
import plotly.graph_objects as go

from components.charts.forest import forest_plot
from components.charts.theme import ACCENT, MUTED, chart_text, interval_band, styled
from core.association.results import MEASURES, OutcomeResult
from core.association.sensitivity import Sweep


def effect_forest(outcome: OutcomeResult) -> go.Figure:
    rows = outcome.effects(outcome.estimates)
    rows = rows.assign(label=rows["contrast"], series=rows["dataset"].str.capitalize())
    title = (
        f"{MEASURES[outcome.kind].capitalize()} of {chart_text(outcome.name)}, with 95% interval"
    )
    return forest_plot(rows, title, float(outcome.is_ratio), outcome.is_ratio)


def threshold_effect(outcome: OutcomeResult, sweep: Sweep) -> go.Figure:
    rows, figure = outcome.effects(sweep.table).dropna(subset="estimate"), go.Figure()
    figure.add_trace(interval_band(rows["position"], rows["low"], rows["high"]))
    figure.add_scatter(
        x=rows["position"],
        y=rows["estimate"],
        customdata=rows["n"],
        hovertemplate="%{y:.2f} among %{customdata:,}",
        mode="lines+markers",
        line_color=ACCENT,
        name=chart_text(sweep.table["contrast"].iloc[0]),
    )
    figure.add_hline(float(outcome.is_ratio), line={"color": MUTED, "dash": "dot", "width": 1})
    return styled(figure, "Confidence threshold", MEASURES[outcome.kind].capitalize(), 320)


def prevalence_table(outcome: OutcomeResult) -> pd.DataFrame:
    """Odds ratios beside the measures that do not mislead when the outcome is common."""
    rows = outcome.effects(outcome.estimates).dropna(subset="estimate")

    def interval(columns: list[str], scale: float, digits: int) -> list[str]:
        return [
            ""
            if pd.isna(middle)
            else f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
            for middle, low, high in rows.reindex(columns=columns).to_numpy() * scale
        ]

    def measure(name: str) -> list[str]:
        return [f"prevalence_{name}{suffix}" for suffix in ("", "_low", "_high")]

    return pd.DataFrame(
        {
            "Data set": rows["dataset"].str.capitalize(),
            "Contrast": rows["contrast"],
            "Odds ratio": interval(["estimate", "low", "high"], 1, 2),
            "Prevalence ratio": interval(measure("ratio"), 1, 2),
            "Prevalence difference (points)": interval(measure("difference"), 100, 1),
        }
    )
