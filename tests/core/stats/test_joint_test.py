import numpy as np
import pytest
from scipy import stats

from core.stats.joint_test import joint_test

ESTIMATES = np.array([[0.5, 0.2], [0.7, 0.1], [0.4, 0.35], [0.6, 0.3]])
COVARIANCE = np.array([[[0.04, 0.01], [0.01, 0.02]]])


@pytest.mark.parametrize(
    ("count", "expected"),
    [(4, (2.107170391, 9.894804482, 0.1728373239)), (2, (2.423076913, 7.041666666, 0.1582224946))],
)
def test_matches_mitml(count, expected):
    test = joint_test(ESTIMATES[:count], COVARIANCE)
    assert (test.f, test.df2, test.p) == pytest.approx(expected)


def test_one_imputation_gives_the_wald_test():
    test = joint_test(np.array([[0.5]]), np.array([[[0.04]]]))
    assert test.p == pytest.approx(2 * stats.norm.sf(2.5))
