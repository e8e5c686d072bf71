"""Every parameter of the imputation methods and their validation."""

from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import Field

from core.settings import Seed, Settings
from core.spatial.variogram import Variogram

Method = Literal["stack", "pamrf", "idw", "uk", "knn", "cart"]
VariogramChoice = Literal[
    "automatic", "exponential", "spherical", "gaussian", "circular", "linear", "power"
]
MOST_NEIGHBORS = 200


def _neighbors(default: int, method: str) -> Any:
    return Field(
        default,
        ge=1,
        le=MOST_NEIGHBORS,
        title="Neighbors",
        description=f"How many of the nearest measured rows {method} uses.",
    )


def _weight(default: float, what: str) -> Any:
    return Field(
        default,
        ge=0,
        le=1000,
        title=f"Weight of {what}",
        description=f"How much {what} counts in PAMRF's Gower distance.",
    )


class ImputeSettings(Settings):
    section: ClassVar[str] = "impute"
    published: ClassVar[dict[str, Any]] = {
        "method": "pamrf",
        "distance": "coordinates",
        "hold_out": "row",
        "nondetects": "zero",
        "variogram": "exponential",
        "variogram_range": 0.45,
        "partial_sill": 0.1,
        "nugget": 0.01,
    }
    labels: ClassVar[dict[str, str]] = {
        "stack": "Stack",
        "pamrf": "PAMRF",
        "idw": "IDW",
        "uk": "Kriging",
        "knn": "KNN",
        "cart": "CART",
        "ground": "On the ground",
        "coordinates": "Between raw coordinates",
        "location": "Every row at a location",
        "row": "One row",
        "half": "Half the limit",
        "zero": "Zero",
        "leave-one-out": "Leave-one-out",
        "blocked": "Spatial blocks",
    } | {
        name: name.capitalize()
        for name in ("gower", "euclidean", "manhattan", *get_args(VariogramChoice))
    }

    method: Method = Field("stack", title="Method", description="How missing levels are predicted.")
    seed: Seed = 1
    pooled: bool = Field(
        False,
        title="Pool the regions",
        description="Fit one model to the whole study, not one in each region. "
        "The stack always learns from the whole study.",
    )
    distance: Literal["ground", "coordinates"] = Field(
        "ground",
        title="Distance",
        description="Kilometers on the ground, or the paper's Euclidean distance on degrees.",
    )
    nondetects: Literal["half", "zero"] = Field(
        "half", title="A non-detect counts as", description="Where a method needs a number."
    )
    validation: Literal["leave-one-out", "blocked"] = Field(
        "leave-one-out",
        title="Validation",
        description="Blocks hide whole patches, as when missing rows lie far from measured ones.",
    )
    hold_out: Literal["location", "row"] = Field(
        "location",
        title="Leave out",
        description="Siblings and repeat samples give the answer away unless they leave together.",
    )
    block_km: float | None = Field(
        None,
        gt=0,
        title="Block width (km)",
        description="By default, matched to how far missing rows lie from measured ones.",
    )

    tuned: tuple[Method, ...] = Field(
        (),
        title="Tuned on this study",
        description="Methods whose settings came from tuning, which their error then allows for.",
    )

    predictors: tuple[str, ...] = Field(
        (),
        title="Extra predictors",
        description="Columns for the stack, such as well depth or water system. Never an outcome.",
    )

    weight_x: float = _weight(2.0, "x")
    weight_y: float = _weight(1.0, "y")
    weight_source: float = _weight(1.0, "source")
    weight_level: float = _weight(8.0, "level")
    cluster_distance: Literal["gower", "euclidean"] = Field(
        "gower", title="Cluster distance", description="How PAMRF compares rows when clustering."
    )
    max_clusters: int = Field(
        30, ge=2, le=500, title="Most clusters", description="The largest k that PAMRF tries."
    )
    trees: int = Field(500, ge=10, le=5000, title="Trees", description="In PAMRF's random forest.")

    idw_neighbors: int = _neighbors(4, "IDW")
    power: float = Field(
        3.0, ge=0, le=20, title="Power", description="Higher powers favor the nearest neighbor."
    )

    uk_neighbors: int = _neighbors(10, "kriging")
    variogram: VariogramChoice = Field(
        "automatic", title="Variogram", description="Automatic takes the model that fits best."
    )
    variogram_range: float | None = Field(
        None,
        gt=0,
        title="Range",
        description="In km, or in raw coordinates if distance is. The power model's exponent.",
    )
    partial_sill: float | None = Field(
        None, ge=0, title="Partial sill", description="The variance that depends on distance."
    )
    nugget: float | None = Field(
        None, ge=0, title="Nugget", description="The variance between samples at one place."
    )

    knn_neighbors: int = _neighbors(3, "KNN")
    knn_distance: Literal["euclidean", "manhattan"] = Field(
        "euclidean",
        title="KNN distance",
        description="A different water source counts as 100 km, or as 1 in raw coordinates.",
    )

    min_split: int = Field(
        20, ge=2, title="Smallest node to split", description="CART splits no smaller node."
    )
    min_leaf: int = Field(7, ge=1, title="Smallest leaf", description="CART makes no smaller leaf.")
    complexity: float = Field(
        0.01,
        ge=0,
        le=1,
        title="Complexity",
        description="A CART split must remove this share of the errors, or it is pruned.",
    )

    def with_variogram(self, model: Variogram) -> Self:
        return self.changed(
            variogram=model.model,
            variogram_range=model.range,
            partial_sill=model.partial_sill,
            nugget=model.nugget,
        )
