"""The mixture paper's Tables 1 to 4, with Monte Carlo errors, from a simulation's estimates."""

import numpy as np
import pandas as pd

from core.mixtures.settings import METHOD_TITLES
from core.simulation.mixtures import SCENARIOS, UNCENSORED

TITLES = {UNCENSORED: "Nothing censored"} | METHOD_TITLES
CELL = ["scenario", "nondetects", "method"]
HEADINGS = {
    "scenario": "Scenario",
    "nondetects": "Non-detects (%)",
    "method": "Method",
    "truth": "True OR",
    "odds_ratio": "Estimated OR",
    "power": "Power",
    "coverage": "Coverage",
    "mse": "MSE",
    "bias": "Bias",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "dic": "DIC",
    "pd": "pD",
    "seconds": "CPU seconds",
    "ess": "Effective draws",
}
TABLES = {
    "Odds ratios and power": ["odds_ratio", "power", "coverage"],
    "Error of the log odds ratios": ["mse", "bias"],
    "Finding the important chemical": ["sensitivity", "specificity"],
    "Fit and computing time": ["dic", "pd", "seconds", "ess"],
}


def summarize(estimates: pd.DataFrame, by: tuple[str, ...] = (*CELL, "truth")) -> pd.DataFrame:
    """Each measure's mean over data sets, and its Monte Carlo error under `<measure>_error`.

    For a true odds ratio of 1, power is the rate of false positives.
    """
    truth = np.log(estimates["truth"])
    measured = estimates.assign(
        odds_ratio=np.exp(estimates["estimate"]),
        power=(estimates["low"] > 0) | (estimates["high"] < 0),
        coverage=(estimates["low"] <= truth) & (truth <= estimates["high"]),
        mse=(estimates["estimate"] - truth) ** 2,
        bias=estimates["estimate"] - truth,
    )
    measures = [name for names in TABLES.values() for name in names]
    by_data_set = measured.groupby([*by, "replicate"], sort=False)[measures].mean()
    cells = by_data_set.groupby(list(by), sort=False)
    return cells.mean().join(cells.sem().add_suffix("_error")).reset_index()


def paper_tables(estimates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By caption. Each figure reads "mean ± Monte Carlo error"."""
    tables = {}
    for number, (caption, measures) in enumerate(TABLES.items(), 1):
        by = tuple(CELL) if "dic" in measures else (*CELL, "truth")
        summary = summarize(estimates, by)
        table = summary[list(by)].replace({"method": TITLES})
        for name in measures:
            places = {"dic": 1, "pd": 1, "seconds": 2, "ess": 0}.get(name, 3)
            table[name] = [
                f"{mean:.{places}f} ± {error:.{places}f}"
                for mean, error in zip(summary[name], summary[f"{name}_error"], strict=True)
            ]
        tables[f"Table {number}. {caption}"] = table.rename(columns=HEADINGS)
    return tables


def simulation_findings(estimates: pd.DataFrame) -> str:
    """The most powerful method in the last scenario, at its largest share of non-detects."""
    summary = summarize(estimates)
    scenario = summary["scenario"].iloc[-1]
    own = summary[summary["scenario"] == scenario]
    hardest = own[own["nondetects"].isin([0, own["nondetects"].max()])]
    null, *effects = SCENARIOS[scenario]
    power = hardest.pivot(index="method", columns="truth", values="power")
    total = power.drop(UNCENSORED)[effects].sum(axis=1)
    best, *tied = total.index[np.isclose(total, total.max())]
    ties = f" (tied with {', '.join(TITLES[method] for method in tied)})" if tied else ""

    def found(method: str) -> str:
        return " and ".join(f"{share:.0%}" for share in power.loc[method, effects])

    return (
        f"At {own['nondetects'].max()}% non-detects, {TITLES[best]} had the most power{ties}. "
        f"It found odds ratios of {effects[0]:.2f} and {effects[1]:.2f} in {found(best)} of "
        f"{estimates['replicate'].nunique()} data sets, against {found(UNCENSORED)} with nothing "
        f"censored, and gave {power.loc[best, null]:.0%} false positives."
    )
