"""An imputation in words."""

from core.chained.missingness import Missingness
from core.chained.results import MiceResult
from core.chained.variables import MODEL_TITLES, ModelName
from core.tables.names import listed


def missingness_findings(found: Missingness) -> str:
    if not found.incomplete:
        return f"None of the {found.rows:,} rows lacks a value in a column that can be imputed."
    shares = found.counts.set_index("column")["share_missing"]
    most = [f"{name} ({_percent(shares[name])})" for name in found.incomplete]
    return (
        f"{found.incomplete_rows:,} of {found.rows:,} rows "
        f"({_percent(found.incomplete_rows / found.rows)}) lack a value, in {listed(most, 4)}."
    )


def mice_findings(result: MiceResult) -> str:
    if not result.draws:
        return "There was nothing to impute."
    cells = sum(draws.shape[1] for draws in result.draws.values())
    return (
        f"Filled {cells:,} missing cell{'s' * (cells != 1)}, {result.settings.imputations} times "
        f"over. {convergence_findings(result)}"
    )


def convergence_findings(result: MiceResult) -> str:
    if not result.unsettled:
        return "The chains converged."
    problems = listed([f"{each.name} ({each.verdict})" for each in result.unsettled], 4)
    return f"Convergence is in doubt for {problems}: run more iterations."


def mice_methods(result: MiceResult) -> str:
    settings = result.settings
    models: dict[ModelName, list[str]] = {each.model: [] for each in result.columns}
    for each in result.columns:
        models[each.model].append(each.name)
    used = "; ".join(f"{MODEL_TITLES[name]} for {', '.join(each)}" for name, each in models.items())
    predictors = "All other usable columns were predictors"
    if settings.predictors:
        predictors = f"The predictors were {', '.join(settings.predictors)}"
    elif settings.selection == "quickpred":
        predictors = (
            f"Predictors were the columns that correlated above {settings.min_correlation:g} with "
            "the imputed column or its missingness"
        )
    return (
        "Missing values were assumed missing at random and imputed by chained equations "
        f"({settings.imputations} imputations of {settings.iterations} iterations, seed "
        f"{settings.seed}), with {used or 'no model needed'}. {predictors}. Model parameters were "
        "drawn from their approximate posterior under weak normal priors, and estimates were "
        "pooled by Rubin's rules."
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
