"""An agreement analysis in words."""

import pandas as pd

from core.agreement.results import AgreementResult
from core.chained.wording import convergence_findings, mice_methods

SIGNIFICANT = 0.05


def agreement_findings(result: AgreementResult) -> str:
    kappas = result.overall_kappas()
    kappas = kappas[kappas["dataset"] == result.dataset].sort_values("estimate")
    defined = kappas.dropna(subset="estimate")
    if len(defined) > 1:
        overall = f"Agreement runs from {_kappa(defined.iloc[0])} to {_kappa(defined.iloc[-1])}."
    elif len(defined) == 1:
        overall = f"Agreement is {_kappa(defined.iloc[0])}."
    else:
        overall = f"Kappa is {kappas['note'].iloc[0]}."
    doubt = ""
    if result.imputation and result.imputation.unsettled:
        doubt = convergence_findings(result.imputation)
    return " ".join(part for part in (overall, _differences(result), doubt) if part)


def agreement_methods(result: AgreementResult) -> str:
    settings = result.settings
    text = (
        "Agreement was measured by Cohen's kappa, with the standard error of Fleiss, Cohen and "
        f"Everitt and 95% {'score' if settings.interval == 'score' else 'Wald'} intervals."
    )
    if result.statistics["statistic"].eq("weighted_kappa").any():
        text += f" Ordered ratings also got a kappa with {settings.weights} weights."
    if settings.by:
        text += (
            f" Differences by {', '.join(settings.by)} were assessed by Wald tests"
            f"{', pooled as D1' if result.imputation else ''}, with variances steadied toward "
            "the hypothesis of no difference and no adjustment for multiple tests."
        )
    if result.imputation:
        text += (
            f" {mice_methods(result.imputation)} Raters, strata and eligibility always predicted "
            f"each other, {'with' if settings.interaction else 'without'} their interactions."
        )
    elif result.has_gaps:
        text += " Rows that lacked a rating or a stratum were left out."
    return text


def _kappa(row: pd.Series) -> str:
    return (
        f"{row['strength']} for {row['raters']} (kappa {row['estimate']:.2f}, 95% CI "
        f"{row['low']:.2f} to {row['high']:.2f})"
    )


def _differences(result: AgreementResult) -> str:
    tests = result.tests
    tests = tests[tests["dataset"].eq(result.dataset) & tests["statistic"].eq("kappa")]
    tests = tests.dropna(subset="p").sort_values("p")
    if tests.empty:
        return ""
    found = [
        f"by {row.by}{f' for {row.raters}' if len(result.pairs) > 1 else ''} "
        f"({'p < 0.001' if row.p < 0.001 else f'p = {row.p:.3f}'})"
        for row in tests[tests["p"] < SIGNIFICANT].itertuples()
    ]
    if not found:
        return f"There is no clear difference by {' or '.join(tests['by'].unique())}."
    among = f", among {len(tests)} comparisons" if len(tests) > 1 else ""
    more = f" and in {len(found) - 2} more" if len(found) > 2 else ""
    return f"Kappa differs {'; '.join(found[:2])}{more}{among}."
