"""Runs a CUDA kernel and its translation on the same arguments."""

import re

import crosswarp as cw
import numpy as np


def translated(source, **options):
    """The translation as a module. It is compiled from its text alone, as on a Mac."""
    return cw.compile(cw.translate(source, **options), strict=True)


def name_in_metal(name):
    return re.sub(r"\W+", "_", name).strip("_") if name.endswith((">", ")")) else name


def results(kernel, arguments, **launch):
    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    kernel(*copies, **launch)
    return [each for each in copies if isinstance(each, np.ndarray)]


def assert_alike(original, translation, arguments, tolerance=0.0, **launch):
    expected = results(original, arguments, **launch)
    assert any(
        not np.array_equal(before, after)
        for before, after in zip(
            (each for each in arguments if isinstance(each, np.ndarray)), expected, strict=True
        )
    ), "the kernel wrote nothing"
    for got, wanted in zip(results(translation, arguments, **launch), expected, strict=True):
        if tolerance:
            np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(got, wanted)
