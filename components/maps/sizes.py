"""The sheets that a map can be exported on."""

from dataclasses import dataclass

POINTS_PER_MM = 72 / 25.4


@dataclass(frozen=True)
class Size:
    """Lengths and type sizes are in points. Without a height, the map's shape sets it."""

    label: str
    width: float
    height: float | None
    dpi: int
    margin: float
    type: float
    title: float


SIZES = {
    "slide": Size("Slide, 16:9", 960, 540, 192, 26, 15, 26),
    "full": Size("Journal, 175 mm at 300 dpi", 175 * POINTS_PER_MM, None, 300, 5, 8, 11),
    "column": Size("Journal, 85 mm at 300 dpi", 85 * POINTS_PER_MM, None, 300, 4, 7, 8.5),
}
