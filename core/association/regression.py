"""The analysis model on one completed data set, and its pooling over the imputations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.association.covariates import Completed
from core.association.sample import Sample
from core.association.settings import AssociationSettings
from core.jobs.progress import Progress
from core.stats.glm import Family, GlmFit, estimate_dispersion, fit_glm
from core.stats.pooling import pool
from core.stats.sandwich import Sampling, robust_variances

# Small enough to change no estimate, and enough to keep a separated fit finite.
RIDGE_PER_ROW = 1e-9
SEPARATED_VARIANCE = 1e5


@dataclass(frozen=True)
class Contrast:
    """Everyone set to `level` and to one exposure term, against `versus` and the reference."""

    name: str
    top_only: bool = False
    """Whether its model sets the top level against all the rest."""
    level: int | None = None
    versus: int | None = None
    term: int | None = None

    @property
    def is_interaction(self) -> bool:
        return self.term is not None and self.level != self.versus


def contrasts_for(sample: Sample, levels: int, settings: AssociationSettings) -> list[Contrast]:
    """The first is the headline."""
    top = levels - 1
    pairs = [Contrast(f"{level} vs 0", False, level, 0) for level in range(top, 0, -1)]
    pairs += [Contrast(f"{top} vs rest", True, top, 0)] if levels > 2 else []
    if sample.exposure is None:
        return pairs
    terms = list(enumerate(sample.exposure.terms))
    if settings.level_role == "covariate":
        return [Contrast(name, term=term) for term, name in terms] + pairs
    return [
        Contrast(f"{name} × {pair.name}", pair.top_only, pair.level, pair.versus, term)
        for term, name in terms
        for pair in pairs
    ] + [
        Contrast(f"{name} at level {level}", False, level, level, term)
        for term, name in terms
        for level in range(levels)
    ]


class Regression:
    """The analysis of some of a sample's rows."""

    def __init__(
        self, sample: Sample, chosen: np.ndarray, levels: int, settings: AssociationSettings
    ) -> None:
        self._sample, self._chosen, self._levels = sample, chosen, levels
        self._response, self._family = sample.response[chosen], sample.family
        self._offset = 0.0 if sample.offset is None else sample.offset[chosen]
        weights = np.ones(len(sample.rows)) if sample.weights is None else sample.weights
        self._weights = weights[chosen] / weights[chosen].mean()
        self._modifier = sample.exposure is not None and settings.level_role == "modifier"
        strata = None if sample.strata is None else sample.strata[chosen]
        self.sampling: Sampling | None = Sampling(sample.clusters[chosen], strata)
        if settings.standard_errors == "model":
            weighted = sample.weights is not None or strata is not None
            self.sampling = Sampling(np.arange(len(self._response)), strata) if weighted else None
        self._last: dict[bool, np.ndarray] = {}

    def pooled(
        self,
        draws: Sequence[np.ndarray] | np.ndarray,
        completed: Completed,
        contrasts: Sequence[Contrast],
        progress: Progress,
        prevalences: bool = False,
    ) -> pd.DataFrame:
        """One row a contrast. With `prevalences`, also their ratio and difference."""
        fits = np.empty((len(draws), 3, len(contrasts), 3 if prevalences else 1))
        for number, level in enumerate(draws):
            progress.check()
            if number == 0 or completed.varies:
                columns = [each[self._chosen] for each in completed.columns(number)]
            for top_only in {each.top_only for each in contrasts}:
                own = [at for at, each in enumerate(contrasts) if each.top_only == top_only]
                fits[number][:, own] = self._fit(
                    level[self._chosen], columns, [contrasts[at] for at in own], prevalences
                )
        pooled = pool(fits[:, 0], fits[:, 1], fits[:, 2].mean(axis=0), self.sampling is not None)
        table = pd.DataFrame(
            {"contrast": [each.name for each in contrasts]}
            | {
                name: getattr(pooled, name)[:, 0]
                for name in ("estimate", "se", "low", "high", "p", "fmi")
            }
            | {"n": len(self._response), "df": pooled.df[:, 0]}
            | {"monte_carlo_error": pooled.monte_carlo_error[:, 0]}
        )
        if prevalences:
            for suffix, values in (
                ("", pooled.estimate),
                ("_low", pooled.low),
                ("_high", pooled.high),
            ):
                table[f"prevalence_ratio{suffix}"] = np.exp(np.minimum(values[:, 1], 700))
                table[f"prevalence_difference{suffix}"] = np.clip(values[:, 2], -1, 1)
        return table

    def _design(self, level: np.ndarray, columns: list[np.ndarray], top_only: bool) -> np.ndarray:
        coded = (
            level[:, None] == np.arange(self._levels - 1 if top_only else 1, self._levels)
        ) * 1.0
        products = [columns[-1] * each[:, None] for each in coded.T] if self._modifier else []
        return np.hstack([np.ones((len(level), 1)), coded, *columns, *products])

    def _as_if(
        self,
        level: np.ndarray,
        columns: list[np.ndarray],
        contrast: Contrast,
        at: int | None,
        exposed: bool,
    ) -> np.ndarray:
        """The design if everyone had level `at` and, for an exposure term, were exposed or not."""
        if not columns and self._sample.offset is None:
            level = level[:1]
        if contrast.term is not None:
            assert self._sample.exposure
            baseline = columns[-1] * (not self._sample.exposure.categories)
            columns = [*columns[:-1], baseline + exposed * np.eye(baseline.shape[1])[contrast.term]]
        return self._design(
            level if at is None else np.full(len(level), at), columns, contrast.top_only
        )

    def _fit(
        self,
        level: np.ndarray,
        columns: list[np.ndarray],
        contrasts: list[Contrast],
        prevalences: bool,
    ) -> np.ndarray:
        """Estimates, variances and degrees of freedom, by contrast and measure."""
        top_only = contrasts[0].top_only
        design = self._design(level, columns, top_only)
        basis, unestimable = _orthonormal_basis(design)
        design = design @ basis
        fit = self._solve(design, top_only)
        coefficients = basis @ fit.coefficients

        values, gradients = [], []
        for each in contrasts:
            treated = self._as_if(level, columns, each, each.level, True)
            control = self._as_if(level, columns, each, each.versus, False)
            change = treated - control
            if each.is_interaction:
                change = treated - self._as_if(level, columns, each, each.level, False)
                change -= self._as_if(level, columns, each, each.versus, True) - control
            gradients.append([change.mean(axis=0)])
            values.append([gradients[-1][0] @ coefficients])
            if prevalences:
                (one, slope), (other, other_slope) = (
                    self._prevalence(rows, coefficients) for rows in (treated, control)
                )
                values[-1] += (
                    [np.nan] * 2 if each.is_interaction else [np.log(one / other), one - other]
                )
                gradients[-1] += [slope / one - other_slope / other, slope - other_slope]

        slopes = np.array(gradients)
        directions = slopes.reshape(-1, len(basis)) @ basis
        variances = np.einsum(
            "cp,pc->c", directions, np.linalg.solve(fit.information, directions.T)
        )
        lengths = (directions**2).sum(axis=1)
        separated = (variances * len(design) > SEPARATED_VARIANCE * lengths)[:: slopes.shape[1]]
        score, curvature = self._family.slopes(self._response, fit.linear)
        residual_df = len(design) - design.shape[1]
        df = np.full(len(variances), float(max(residual_df, 1)))
        if self.sampling:
            variances, df = robust_variances(
                design,
                self._weights * score,
                self._weights * curvature,
                fit.information,
                directions,
                self.sampling,
            )
        elif self._family.name == "gaussian":
            variances *= score @ score / df
        result = np.array([np.ravel(values), variances, df]).reshape(3, len(contrasts), -1)
        empty = np.abs(slopes[:, 0] @ unestimable).sum(axis=1) > 1e-6
        result[0, separated | empty | (residual_df < 1) | (result[1, :, 0] < 1e-24)] = np.nan
        return result

    def _solve(self, design: np.ndarray, top_only: bool) -> GlmFit:
        """Starts from the last imputation's fitted values, which are nearly right."""
        rows = len(design)
        start = (
            design.T @ (self._last[top_only] - self._offset) / rows
            if top_only in self._last
            else None
        )
        for _ in range(3 if self._family.name == "count" else 1):
            fit = fit_glm(
                design,
                self._response,
                self._family,
                self._weights,
                self._offset,
                RIDGE_PER_ROW * rows,
                start,
            )
            if self._family.name == "count":
                mean, start = self._family.mean(fit.linear), fit.coefficients
                self._family = Family(
                    "count", estimate_dispersion(self._response, mean, self._weights)
                )
        self._last[top_only] = fit.linear
        return fit

    def _prevalence(self, design: np.ndarray, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        """The standardized prevalence, and its gradient."""
        risk = self._family.mean(design @ coefficients + self._offset)
        weights = self._weights[: len(design)] / self._weights[: len(design)].sum()
        return max(weights @ risk, 1e-300), (weights * risk * (1 - risk)) @ design


def _orthonormal_basis(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Combinations of the columns that the data can tell apart, and those that it cannot."""
    gram = design.T @ design / len(design)
    scale = np.sqrt(np.where(np.diag(gram) > 0, np.diag(gram), 1))
    strengths, axes = np.linalg.eigh(gram / np.outer(scale, scale))
    usable, axes = strengths > 1e-12, axes / scale[:, None]
    return axes[:, usable] / np.sqrt(strengths[usable]), axes[:, ~usable]
