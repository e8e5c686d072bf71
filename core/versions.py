"""The versions that a result depends on."""

import platform
from importlib.metadata import version

from core import VERSION

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")


def versions() -> dict[str, str]:
    own = {"fluorimap": VERSION, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}
