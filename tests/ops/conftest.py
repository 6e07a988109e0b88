import numpy as np
import pytest


@pytest.fixture(autouse=True)
def quiet_numpy():
    """The references overflow and divide by zero on purpose."""
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)
