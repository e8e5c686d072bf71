import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial.distance import cdist

from core.spatial.ground import ground_positions, unwrapped
from core.spatial.neighbors import NeighborIndex
from core.spatial.variogram import SHAPES, Variogram, empirical_variogram, fit_all_models


@given(st.integers(0, 10_000), st.integers(1, 30), st.integers(1, 8))
def test_nearest_rows_equal_a_brute_force_search(seed, count, wanted):
    rng = np.random.default_rng(seed)
    points, groups = rng.integers(0, 4, (count, 2)).astype(float), rng.integers(0, 5, count)
    near, apart = NeighborIndex(points, groups).nearest(points, wanted, groups)
    distances = np.where(groups[:, None] == groups, np.inf, cdist(points, points))
    np.testing.assert_allclose(apart, np.sort(distances)[:, :wanted])
    np.testing.assert_allclose(np.take_along_axis(distances, near, 1)[near >= 0], apart[near >= 0])


def test_ground_distance_is_right_across_180_degrees():
    xy = np.array([[179.9, -17.0], [-179.8, -16.8]])
    expected_km = Geod(ellps="WGS84").inv(*xy[0], *xy[1])[2] / 1000
    assert np.linalg.norm(np.diff(ground_positions(xy, True), axis=0)) == pytest.approx(
        expected_km, rel=0.005
    )
    assert np.ptp(unwrapped(xy, True)[:, 0]) == pytest.approx(0.3)


@pytest.mark.parametrize("model", SHAPES)
def test_fitting_recovers_a_known_variogram(model):
    truth = Variogram(
        model=model, range={"power": 0.6, "linear": 1}.get(model, 12), partial_sill=0.4, nugget=0.1
    )
    distance = np.linspace(1, 40, 15)
    best = fit_all_models(
        pd.DataFrame({"distance": distance, "semivariance": truth(distance), "pairs": 50})
    )[0]
    np.testing.assert_allclose(best(distance), truth(distance), rtol=0.02)
    assert best.model == model or {best.model, model} == {"linear", "power"}


def test_noise_has_a_flat_semivariogram_once_group_means_are_removed():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 2, 1500)
    found = empirical_variogram(rng.random((1500, 3)), rng.normal(10 * groups, 2), groups)
    assert found["semivariance"][found["pairs"] > 2000].to_numpy() == pytest.approx(4, rel=0.12)
