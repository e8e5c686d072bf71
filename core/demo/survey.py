"""Synthetic answers to the short forms. A toolkit trained on them is unfit for real screening."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.screening.forms import CHILD_FORM_AGE, HABIT, PAPER_ITEMS

# Shares of each answer, from the worst to the best, by the number of answers.
SHARES = {
    2: (0.25, 0.75),
    4: (0.04, 0.08, 0.18, 0.70),
    5: (0.04, 0.16, 0.35, 0.28, 0.17),
    6: (0.02, 0.03, 0.06, 0.16, 0.23, 0.50),
}
HABIT_SHARES = (0.06, 0.06, 0.08, 0.15, 0.30, 0.35)
TELLING_ITEMS = {"C_HEALT", "C_CHOPF", "P_CLDHEALT", "P_CHOPA", "P_SH1"}
RACES = {"Hispanic": 0.42, "White": 0.20, "Other": 0.18, "Asian": 0.11, "Black": 0.09}
SCHOOLS = {"Hillside": -0.4, "Lakeview": 0.0, "Oakwood": 0.4}
PROGRAM_EFFECT = 0.45


def demo_survey(children: int = 545, seed: int = 1) -> pd.DataFrame:
    """Examined children, with about the paper's 31% in need and mean score of 90."""
    rng = np.random.default_rng(seed)
    health = rng.normal(size=children)
    survey = _answers(_demographics(health, rng), health, rng)
    need = 0.8 * health + 0.6 * rng.normal(size=children) < ndtri(0.31)
    damage = np.exp(2.0 + 0.75 * (-0.8 * health + 0.6 * rng.normal(size=children)))
    return survey.assign(
        needs_treatment=np.where(need, "yes", "no"), cohsi=np.maximum(100 - damage, 55).round(1)
    )


def demo_school(children: int = 600, seed: int = 2) -> pd.DataFrame:
    """Children of three schools who were not examined, surveyed before and after a program."""
    rng = np.random.default_rng(seed)
    school = rng.choice(list(SCHOOLS), children)
    health = rng.normal([SCHOOLS[name] for name in school])
    people = _demographics(health, rng)
    rounds = [
        _answers(people.assign(school=school, period=period), health + gain, rng)
        for period, gain in (("before", 0.0), ("after", PROGRAM_EFFECT))
    ]
    return pd.concat(rounds, ignore_index=True)


def _demographics(health: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    count = len(health)
    return pd.DataFrame(
        {
            "child_id": np.arange(1, count + 1),
            "age": rng.integers(2, 18, count),
            "sex": rng.choice(["Female", "Male"], count),
            "race": rng.choice(list(RACES), count, p=list(RACES.values())),
            "insurance": np.where(rng.normal(0.25 * health) > -0.85, "Yes", "No"),
            "emergency_visit": np.where(rng.normal(0.4 * health) < -1.4, "Yes", "No"),
            "children_in_household": rng.choice([1, 2, 3, 4], count, p=[0.36, 0.35, 0.15, 0.14]),
            "relationship": rng.choice(["Mother", "Father", "Other"], count, p=[0.68, 0.28, 0.04]),
        }
    )


def _answers(people: pd.DataFrame, health: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    # Each informant has an outlook of their own, which makes a form's items redundant.
    outlook = {form: rng.normal(size=len(health)) for form in "CP"}
    columns = {}
    for name, item in PAPER_ITEMS.items():
        loading = 0.5 if name in TELLING_ITEMS else 0.25
        rest = np.sqrt(1 - loading**2 - 0.5**2) * rng.normal(size=len(health))
        shares = HABIT_SHARES if item.answers == HABIT else SHARES[len(item.answers)]
        cuts = ndtri(np.cumsum(shares)[:-1])
        positions = cuts.searchsorted(loading * health + 0.5 * outlook[name[0]] + rest)
        too_young = (people["age"] < CHILD_FORM_AGE) & name.startswith("C")
        columns[name] = np.where(too_young, "", np.array(item.answers)[positions])
    return people.assign(**columns)
