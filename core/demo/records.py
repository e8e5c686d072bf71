"""Synthetic health records against insurance claims, with gaps in the demographics."""

import numpy as np
import pandas as pd
from scipy import special

RACES = np.array(["White", "Black", "Asian", "Native", "Multiple"], object)
INCOMES = np.array(["up to 138%", "above 138%"], object)
HEALTH = np.array(["poor", "fair", "good", "excellent"], object)
CLINICS = 12


def paired_ratings(
    kappa: np.ndarray, prevalence: np.ndarray | float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Two 0/1 ratings with this kappa: the second copies the first with that probability."""
    first, own = rng.random((2, len(kappa))) < prevalence
    return first.astype(int), np.where(rng.random(len(kappa)) < kappa, first, own).astype(int)


def demo_records(patients: int = 5_000, seed: int = 1) -> pd.DataFrame:
    """Only for cholesterol does agreement differ between groups: it is lower above 138% FPL."""
    rng = np.random.default_rng(seed)
    clinic = rng.integers(CLINICS, size=patients)
    age = rng.integers(19, 65, patients)
    is_female = rng.random(patients) < 0.62
    race_odds = np.log([0.62, 0.17, 0.11, 0.05, 0.05]) + rng.normal(0, 0.5, (CLINICS, 5))[clinic]
    race = (race_odds + rng.gumbel(size=(patients, 5))).argmax(axis=1)
    is_better_off = rng.random(patients) < special.expit(-1.4 + (age - 40) / 30)
    bmi = np.exp(rng.normal(3.3 + (age - 40) / 250 - 0.1 * (race == 2), 0.17)).round(1)
    wellbeing = (40 - age) / 15 + (28 - bmi) / 8 + is_better_off + rng.logistic(size=patients)

    def with_gaps(values: np.ndarray, log_odds: np.ndarray) -> pd.Series:
        return pd.Series(values).mask(rng.random(patients) < special.expit(log_odds))

    careless = rng.normal(0, 0.5, CLINICS)[clinic]
    records = {
        "patient_id": [f"P{number:05}" for number in range(1, patients + 1)],
        "clinic": [f"clinic {number + 1}" for number in clinic],
        "age": age,
        "sex": np.where(is_female, "F", "M"),
        "race": with_gaps(RACES[race], careless - 2.6),
        "fpl": with_gaps(INCOMES[is_better_off.astype(int)], careless - 1.6 + (age - 40) / 25),
        "bmi": with_gaps(bmi, careless - 3 - (age - 40) / 15),
        "health": with_gaps(HEALTH[np.digitize(wellbeing, [-2, -0.3, 2])], careless - 3.2),
    }
    services = {
        "cholesterol": (age >= 20, np.where(is_better_off, 0.62, 0.82), 0.35),
        "chlamydia": (is_female & (age <= 29), np.full(patients, 0.52), 0.4),
        "colonoscopy": (age >= 50, np.full(patients, 0.26), 0.2),
    }
    for service, (eligible, kappa, prevalence) in services.items():
        ehr, claims = paired_ratings(kappa, prevalence, rng)
        records[f"eligible_{service}"] = eligible.astype(int)
        records[f"ehr_{service}"], records[f"claims_{service}"] = ehr * eligible, claims * eligible
    return pd.DataFrame(records)
