"""The benchmark. docs/performance.md gives the method."""

import os

# The references use NumPy, whose BLAS threads would go on spinning while a contender is timed.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
