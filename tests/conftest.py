from hypothesis import settings

import core  # noqa: F401  Sets the BLAS thread limits before NumPy loads.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
