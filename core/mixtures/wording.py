"""A group index regression in words."""

from typing import Any

from core.mixtures.results import MixtureResult
from core.mixtures.settings import MixtureSettings

STEPS = {2: "half", 3: "tertile", 4: "quartile", 5: "quintile", 10: "decile"}
IMPUTATION = {
    "prior": "imputed once from each chemical's censored log-normal fit",
    "mice": "imputed {imputations} times by chained equations on the log scale, with any draw "
    "above its limit redrawn uniformly below it, and the posterior draws were pooled",
    "pseudo-gibbs": "sampled with the other parameters from a log-normal model for each chemical "
    "(pseudo-Gibbs imputation), with quantile scores recomputed as they moved",
    "sfb": "sampled with the other parameters from a joint log-normal model of all chemicals given "
    "the covariates (sequential full Bayes), with quantile scores recomputed as they moved",
}


def step_name(settings: MixtureSettings) -> str:
    return STEPS.get(settings.quantiles, f"1/{settings.quantiles} quantile")


def mixture_findings(result: MixtureResult) -> str:
    return f"{association_findings(result)} {convergence_warning(result)}".strip()


def association_findings(result: MixtureResult) -> str:
    """What the converged fits show. An association is clear if its interval excludes 1."""
    effects = result.effects.dropna(subset="odds_ratio")
    clear = (effects["low"] > 1) | (effects["high"] < 1)
    groups = effects["kind"] == "group"
    sentences = [_group_finding(result, row) for row in effects[groups & clear].itertuples()]
    unclear = effects[groups & ~effects["term"].isin(effects["term"][groups & clear])]
    if len(unclear):
        sentences.append(f"No clear association for {', '.join(unclear['term'].unique())}.")
    if (interactions := effects["kind"] == "interaction").any():
        found = "; ".join(effects["term"][interactions & clear].unique())
        modifier = result.settings.modifier
        sentences.append(
            f"Clear interaction: {found}." if found else f"No effect clearly differs by {modifier}."
        )
    return " ".join(sentences)


def _group_finding(result: MixtureResult, row: Any) -> str:
    weights = result.weights[result.weights["group"] == row.term]
    if result.settings.stratify:
        weights = weights[[f"{row.stratum},".startswith(f"{each},") for each in weights["stratum"]]]
    heaviest = weights.loc[weights["weight"].idxmax()]
    return (
        f"A higher {row.term} index{f' ({row.stratum})' if row.stratum else ''} goes with "
        f"{'higher' if row.odds_ratio > 1 else 'lower'} odds of {result.settings.outcome}: "
        f"odds ratio {row.odds_ratio:.2f} per {step_name(result.settings)} "
        f"(95% credible interval {row.low:.2f} to {row.high:.2f})"
        + (f", with most weight on {heaviest['chemical']}." if len(weights) > 1 else ".")
    )


def convergence_warning(result: MixtureResult) -> str:
    """Empty if every fit converged."""
    if result.converged:
        return ""
    settings = result.settings
    failures = [
        f"The fit{f' for {fit.stratum}' if fit.stratum else ''} did not converge in "
        f"{fit.iterations:,} iterations, so it gives no estimates: R-hat reaches {fit.rhat:.3f} "
        f"(needs under {settings.rhat_limit:g}), with {fit.ess:.0f} effective draws "
        f"(needs {settings.effective_draws})."
        for fit in result.fits[~result.fits["converged"]].itertuples()
    ]
    return " ".join([*failures, "Allow more iterations (--max-iterations), or simplify the model."])


def mixture_methods(result: MixtureResult) -> str:
    settings, fits = result.settings, result.fits
    used = result.chemicals[result.chemicals["used"]]
    sentences = [
        f"We related {len(used)} chemicals in {used['group'].nunique()} groups to "
        f"{settings.outcome} in {fits['subjects'].sum():,} subjects by Bayesian group index "
        f"logistic regression, with {step_name(settings)} scores and "
        f"Dirichlet({settings.dirichlet:g}) priors on each group's weights.",
        f"Chemicals with over {settings.max_nondetects:.0%} non-detects were left out.",
    ]
    if covariates := dict.fromkeys([*settings.adjust, *settings.categorical]):
        sentences.append(f"We adjusted for {', '.join(covariates)}.")
    if settings.modifier:
        sentences.append(f"Each index interacted with {settings.modifier}.")
    if settings.stratify:
        sentences.append(f"Each level of {settings.stratify} had its own quantiles and fit.")
    if used[["nondetects", "unmeasured"]].to_numpy().any():
        how = IMPUTATION[settings.method].format(imputations=settings.imputations)
        sentences.append(
            f"Non-detects (kept below their limits) and values never measured were {how}."
        )
    sentences.append(
        f"{settings.chains} chains ran for {settings.warmup:,} warm-up and up to "
        f"{fits['iterations'].max():,} further iterations. Convergence required a rank-normalized "
        f"R-hat under {settings.rhat_limit:g} and {settings.effective_draws} effective draws for "
        f"every effect and weight (seed {settings.seed})."
    )
    return " ".join(sentences)
