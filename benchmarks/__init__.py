import core  # noqa: F401  Sets the BLAS thread limits before NumPy loads.
