"""The order of a column's levels, where its labels or the user give one."""

import re
from collections.abc import Sequence

from core.tables.names import plain

SCALES = (
    "none, very low, low, medium, middle, moderate, intermediate, high, very high",
    "none, normal, questionable, minimal, very mild, mild, moderate, severe, very severe",
    "very poor, poor, fair, average, good, very good, excellent",
    "never, rarely, seldom, occasionally, sometimes, often, usually, very often, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "small, medium, large",
)
# "2nd grade", "stage 2", "<5", "65+" or "18-24". "Clinic 2" is a name, and stays unordered.
RANK_OR_RANGE = re.compile(
    r"\d+(st|nd|rd|th)\b|(stage|grade|level|tertile|quartile|quintile) ?\d|[<>≤≥]=? ?\d"
    r"|\d[\d.]* ?(\+|(-|–|to) ?[\d.]+(?![\d./-]))"
)
NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


def level_order(names: Sequence[str], typed: Sequence[str]) -> tuple[list[int], bool]:
    """The levels' positions from first to last, and whether that order means something."""
    labels = [_simple(name) for name in names]
    positions = range(len(names))
    for scale in ([_simple(each) for each in typed], *(each.split(", ") for each in SCALES)):
        if set(labels) <= set(scale):
            return sorted(positions, key=lambda at: scale.index(labels[at])), True
    labels = [name.strip().casefold() for name in names]
    if all(RANK_OR_RANGE.match(label) for label in labels):
        return sorted(positions, key=lambda at: _lower_end(labels[at])), True
    return sorted(positions, key=lambda at: _with_numbers(labels[at])), False


def are_numbered(names: Sequence[str]) -> bool:
    """Whether the labels differ in a number alone, like G1, G2 and G3."""
    return len({NUMBER.sub("#", name.casefold(), 1) for name in names}) == 1


def _simple(label: str) -> str:
    return " ".join(plain(label).replace("_", " ").split())


def _lower_end(label: str) -> tuple[float, int]:
    side = -1 if label[0] in "<≤" else int(label[0] in ">≥")
    return float(NUMBER.findall(label.replace(",", ""))[0]), side


def _with_numbers(label: str) -> list[str | float]:
    return [float(part) if at % 2 else part for at, part in enumerate(NUMBER.split(label))]
