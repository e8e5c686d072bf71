"""Converts the npm packages us-atlas 3 and world-atlas 2 into assets/outlines.

npm pack us-atlas world-atlas
python -m scripts.build_outlines us-atlas-3.0.1.tgz world-atlas-2.0.2.tgz
"""

import json
import sys
import tarfile
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from core.spatial.outlines import OUTLINES, STEPS_PER_DEGREE


def read_topology(tarball: str, name: str) -> dict[str, Any]:
    with tarfile.open(tarball) as archive:
        member = archive.extractfile(f"package/{name}")
        assert member is not None
        topology = json.load(member)
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    topology["arcs"] = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    return topology


def ring_area(arcs: list[np.ndarray], indexes: list[int]) -> shapely.Geometry:
    """The area inside a ring, cut at 180°: the atlases' rings are drawn on a sphere."""
    ring = np.concatenate([arcs[index] if index >= 0 else arcs[~index][::-1] for index in indexes])
    ring[:, 0] = np.unwrap(ring[:, 0], period=360)
    if abs(ring[0, 0] - ring[-1, 0]) > 180:  # Antarctica's coast circles the pole.
        ring = np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
    if len(ring) < 4:
        return shapely.Polygon()
    area = polygonal(shapely.Polygon(ring))
    world = shapely.box(-180, -90, 180, 90)
    return shapely.union_all([polygonal(translate(area, turn)) & world for turn in (-360, 0, 360)])


def polygonal(shape: shapely.Geometry) -> shapely.MultiPolygon:
    valid = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    parts = shapely.get_parts(shapely.get_parts(valid))
    return shapely.MultiPolygon([part for part in parts if part.area > 0])


def shape_of(geometry: dict[str, Any], arcs: list[np.ndarray]) -> shapely.MultiPolygon:
    areas = []
    for polygon in [geometry["arcs"]] if geometry["type"] == "Polygon" else geometry["arcs"]:
        shell, *holes = (polygonal(ring_area(arcs, ring)) for ring in polygon)
        if holes and shell.bounds[1] == -90 and shell.bounds[3] < -89:
            shell, *holes = holes  # A sliver at the pole is listed before the coast.
        areas.append(shell - shapely.union_all(holes) if holes else shell)
    return polygonal(shapely.set_precision(shapely.union_all(areas), 1 / STEPS_PER_DEGREE))


def write(topology: dict[str, Any], kind: str, parents: dict[str, str]) -> None:
    entries = [
        (each["properties"]["name"], parents.get(each.get("id", "")[:2], ""), shape)
        for each in topology["objects"][kind]["geometries"]
        if each["type"] and not (shape := shape_of(each, topology["arcs"])).is_empty
    ]
    names, within, shapes = zip(*sorted(entries, key=lambda entry: entry[1::-1]), strict=True)
    _, coordinates, (rings, polygons, members) = shapely.to_ragged_array(shapes)
    steps = np.diff(np.round(coordinates * STEPS_PER_DEGREE), axis=0, prepend=0).astype("<i4")
    np.savez_compressed(
        OUTLINES / f"{kind}.npz",
        names=names,
        parents=within,
        steps=steps,
        rings=rings,
        polygons=polygons,
        members=members,
    )


def main(us_atlas: str, world_atlas: str) -> None:
    us = read_topology(us_atlas, "counties-10m.json")
    states = {
        each["id"]: each["properties"]["name"] for each in us["objects"]["states"]["geometries"]
    }
    write(us, "counties", states)
    write(us, "states", {})
    write(read_topology(world_atlas, "countries-10m.json"), "countries", {})


if __name__ == "__main__":
    main(*sys.argv[1:])
