"""Benchmarks that measure clplay beside a bare host loop and beside the tools it replaces."""

import os

# Gone before NumPy loads, so that it picks the best code for this processor.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
