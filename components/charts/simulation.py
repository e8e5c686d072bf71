"""Table 3.3 of Gu et al. (2021), as a chart and in words."""

import pandas as pd
import plotly.graph_objects as go

from components.charts.forest import forest_plot
from core.simulation.association import SimulationSettings


def bias_plot(summary: pd.DataFrame, beta: float) -> go.Figure:
    rows = pd.DataFrame(
        {
            "label": summary["method"].map(SimulationSettings.labels),
            "series": summary["missing"].map("{:.0%} missing".format),
            "estimate": summary["mean"],
            "low": summary["mean"] - summary["se"],
            "high": summary["mean"] + summary["se"],
        }
    )
    return forest_plot(rows, "Mean estimate ± one SE; the dotted line is the truth", beta)


def simulation_table(summary: pd.DataFrame) -> pd.DataFrame:
    """Each figure with its Monte Carlo error in parentheses."""

    def with_error(name: str, shown: str) -> list[str]:
        pairs = zip(summary[name], summary[f"{name}_mcse"].fillna(0), strict=True)
        return [f"{value:{shown}} ({error:{shown}})" for value, error in pairs]

    return pd.DataFrame(
        {
            "Missing": summary["missing"].map("{:.0%}".format),
            "Approach": summary["method"].map(SimulationSettings.labels),
            "Mean": with_error("mean", ".3f"),
            "SE": with_error("se", ".3f"),
            "SEE": with_error("see", ".3f"),
            "Coverage": with_error("coverage", ".1%"),
        }
    )
