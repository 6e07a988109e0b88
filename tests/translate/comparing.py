"""Runs a CUDA kernel and its translation on the same arguments."""

import re

import crosswarp as cw
import numpy as np

from tests.cli.command import ROOT

LIBRARY = ROOT / "tests/cuda_lib/kernels"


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


def assert_expressions_alike(file, rows, x, y, dtype, tolerance=0, narrow_double=False, **defines):
    """For a file that includes the conformance suite's evaluate.cuh."""
    assert rows
    defines["EXPRESSIONS"] = " ".join(f"KEEP({row})" for row in rows)
    arguments = [x, y, np.zeros((len(rows), len(x)), dtype), len(x)]
    expected, got = (
        results(module["evaluate"], arguments, total_threads=len(x), group_size=256)[2]
        for module in (
            cw.load(file, defines=defines),
            translated(file, defines=defines, narrow_double=narrow_double),
        )
    )
    is_same = (got == expected) | ((got != got) & (expected != expected))
    if tolerance:
        is_same |= np.isclose(got, expected, tolerance, tolerance / 2)
    assert not [
        f"{row} of {x[at]} and {y[at]} is {got[number, at]}, not {expected[number, at]}"
        for number, row in enumerate(rows)
        for at in np.flatnonzero(~is_same[number])[:1]
    ]
