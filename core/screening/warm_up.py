"""Compiles the tree kernel ahead of its first use."""

import numpy as np

from core.screening.trees import Trees


def warm_up() -> None:
    leaf = Trees(base=0, roots=(0,), item=(-1,), low=(0,), high=(0,), left=(-1,), value=(0,))
    leaf.predict(np.zeros((1, 1), np.int8))
