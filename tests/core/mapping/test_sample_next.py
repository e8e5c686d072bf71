import numpy as np
import pandas as pd

from core.mapping.sample_next import suggest_samples
from tests.map_studies import subject_of, towns


def patchwork(seed):
    """Levels that are constant over squares, with 90% unmeasured."""
    rng = np.random.default_rng(seed)
    xy = rng.random((900, 2))
    level = (np.floor(3 * xy[:, 0]) + np.floor(3 * xy[:, 1])).astype(int) % 3
    frame = pd.DataFrame({"longitude": xy[:, 0] - 80, "latitude": xy[:, 1] + 35})
    return frame, level, rng.random(900) < 0.1


def test_suggested_homes_correct_more_levels_than_random_ones():
    frame, level, measured = patchwork(0)

    def tested(rows):
        known = measured | np.isin(np.arange(900), rows)
        values = np.where(known, np.array(["0.1", "0.4", "0.9"])[level], "")
        return subject_of(frame.assign(fluoride=values))

    def wrong(rows):
        return (tested(rows).imputation.level != level).sum()

    rng = np.random.default_rng(1)
    at_random = [wrong(rng.choice(np.flatnonzero(~measured), 60, replace=False)) for _ in range(5)]
    assert wrong(tested([]).suggestions(60).index) < np.mean(at_random)


def test_each_address_is_suggested_once_best_first_in_any_row_order():
    frame = towns(90)
    frame = pd.concat([frame, frame.assign(id=frame["id"] + "b")], ignore_index=True)
    lists = []
    for ordered in (frame, frame[::-1].reset_index(drop=True)):
        subject = subject_of(ordered)
        picks = suggest_samples(subject.study, subject.imputation, 1000)
        assert (ordered["fluoride"][picks.index] == "").all()
        assert len(picks) == (frame["fluoride"] == "").sum() / 2
        assert (np.diff(picks["doubt_removed"]) < 1e-9).all()
        lists.append(picks["id"].str.removesuffix("b").tolist())
    assert lists[0] == lists[1]


def test_a_fully_measured_study_has_nothing_to_suggest():
    assert subject_of(towns(30).assign(fluoride="0.4")).suggestions(5).empty
