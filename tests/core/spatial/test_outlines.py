import numpy as np
import pyproj
import pytest
import shapely

from core.spatial.outlines import bundled
from core.spatial.plane import Plane


@pytest.mark.parametrize(
    ("kind", "place", "name"),
    [
        ("countries", (78.47, 17.38), "India"),
        ("countries", (28.2, -29.5), "Lesotho"),
        ("countries", (-175, 67), "Russia"),
        ("countries", (178, -17.8), "Fiji"),
        ("states", (-83.0, 39.96), "Ohio"),
        ("counties", (-78.64, 35.78), "Wake"),
    ],
)
def test_known_places_fall_in_their_outline(kind, place, name):
    outlines = bundled(kind)
    found, at_sea, unknown = outlines.containing(np.array([place, (-30, 30), (np.nan, np.nan)]))
    assert (outlines.names[found], at_sea, unknown) == (name, -1, -1)


def test_north_carolina_has_its_hundred_counties():
    counties = bundled("counties").within("North Carolina")
    assert len(counties) == 100
    assert shapely.is_valid(counties.shapes).all()


def test_the_plane_is_web_mercator():
    xy = np.random.default_rng(0).uniform((-90, -80), (80, 80), (50, 2))
    expected = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform(*xy.T)
    np.testing.assert_allclose(Plane(True).project(xy), np.transpose(expected), atol=1e-3)


def test_a_kilometer_on_the_plane_is_one_on_the_ground():
    plane = Plane(True)
    start = plane.project(np.array([[10.0, 60.0]]))
    end = plane.unproject(start + np.array([plane.units_per_km(start[0, 1]), 0]))
    assert pyproj.Geod(ellps="WGS84").inv(10, 60, *end[0])[2] == pytest.approx(1000, rel=0.005)


def test_places_across_180_stay_together_and_come_back():
    xy = np.array([[179.5, -17.0], [-179.5, -17.0]])
    plane = Plane.around(xy, True)
    assert np.ptp(plane.project(xy)[:, 0]) < 120_000
    np.testing.assert_allclose(plane.unproject(plane.project(xy)), xy)
