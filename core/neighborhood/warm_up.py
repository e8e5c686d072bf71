"""Compiles the neighborhood kernels ahead of their first use."""

import numpy as np

from core.neighborhood.filters import within_populations, within_radii
from core.neighborhood.tree import build_tree


def warm_up() -> None:
    tree = build_tree(np.eye(3), np.ones(3), np.ones(3))
    within_radii(tree, np.eye(3), tree.place, np.ones(1))
    within_populations(tree, np.eye(3), tree.place, np.ones(1))
