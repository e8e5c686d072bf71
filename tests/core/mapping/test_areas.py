from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.mapping.areas import commonest_levels, hexagon_areas
from core.mapping.hexagons import HexagonGrid
from core.spatial.outlines import Outlines, bundled, projected
from tests.map_studies import subject_of, towns


@given(st.integers(0, 1000), st.floats(1, 1e5))
def test_every_place_lies_in_its_hexagon_and_hexagons_do_not_overlap(seed, width):
    grid = HexagonGrid(width)
    places = np.random.default_rng(seed).normal(0, 3 * width, (60, 2))
    cells = grid.cells(places)
    assert shapely.contains_xy(grid.shapes(cells), *places.T).all()
    shapes = grid.shapes(np.unique(cells))
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())


def test_the_commonest_level_matches_a_count():
    subject = subject_of(towns())
    hexagons, level = subject.hexagons(5), subject.imputation.level
    found = commonest_levels(hexagons, level >= 0, level, 3)
    for area, chosen in enumerate(found):
        counts = np.bincount(level[hexagons.area == area], minlength=3)
        assert counts[int(chosen)] == counts.max()


def test_the_automatic_width_shows_most_homes():
    hexagons = subject_of(towns()).hexagons()
    assert hexagons.homes[hexagons.shareable].sum() >= 0.85 * 360
    assert hexagons.shareable.sum() > 10


def test_too_many_hexagons_are_refused(monkeypatch):
    monkeypatch.setattr("core.mapping.areas.MOST_HEXAGONS", 50)
    with pytest.raises(InputError, match="Make them wider"):
        hexagon_areas(subject_of(towns()).homes, 0.5)


def test_counties_get_their_own_outlines_whatever_the_spelling():
    frame = towns()
    regions = subject_of(frame.assign(county=frame["county"].str.upper() + " COUNTY")).regions
    wake = bundled("counties").containing(np.array([[-78.64, 35.78]]))[0]
    drawn = regions.shapes[regions.names.index("WAKE COUNTY")]
    assert (drawn ^ projected("counties", False)[wake]).area < drawn.area / 100
    assert regions.note == ""


def test_the_users_own_outlines_come_first_and_pieces_of_one_region_join():
    edges = [(-80, -79.3), (-79.3, -78.95), (-78.95, -78.5), (-78.5, -78)]
    boxes = np.array([shapely.box(west, 35, east, 36.2) for west, east in edges])
    own = Outlines(("Chatham", "Chatham", "Wake", "Johnston"), boxes)
    subject = replace(subject_of(towns()), outlines=own)
    corners = np.reshape(subject.regions.shapes[0].bounds, (2, 2))
    np.testing.assert_allclose(subject.homes.plane.unproject(corners), [[-80, 35], [-78.95, 36.2]])


def test_other_regions_get_approximate_outlines_that_touch_no_home():
    frame = towns()
    subject = subject_of(frame.assign(county=frame["county"].str[:2] + " district"))
    regions, places = subject.regions, subject.homes.places
    assert "approximate" in regions.note
    assert shapely.contains_xy(regions.shapes[regions.area], *places.T).mean() > 0.9
    corners = shapely.multipoints(shapely.get_coordinates(regions.shapes))
    assert shapely.distance(corners, shapely.points(places)).min() > 1
