"""Run by test_apple_gpus.py: what the generated kernels do otherwise for Apple's compiler."""

import math
from statistics import NormalDist

import crosswarp as cw
import numpy as np
import pytest

# Before the tests' fixtures hide the GPU.
assert cw.devices()[0].name == "metal"

SPECIAL_FUNCTIONS = {
    "log1p": (math.log1p, -0.99, 9),
    "expm1": (math.expm1, -9, 9),
    "cbrt": (math.cbrt, -1e9, 1e9),
    "erf": (math.erf, -4, 4),
    "erfc": (math.erfc, -4, 9),
    "erfinv": (lambda p: NormalDist().inv_cdf((1 + p) / 2) / math.sqrt(2), -0.9999, 0.9999),
    "tgamma": (math.gamma, -20.01, 34),
    "lgamma": (math.lgamma, 0.001, 30),
}


def test_special_functions_are_within_16_ulp():
    x = np.float32([np.linspace(low, high, 2000) for _, low, high in SPECIAL_FUNCTIONS.values()])
    cases = "".join(f"i == {i} ? {name}(x) : " for i, name in enumerate(SPECIAL_FUNCTIONS))
    results = cw.index_map(cases + "x", x=x, device="metal")
    for row, result, (name, (function, *_)) in zip(
        x, results, SPECIAL_FUNCTIONS.items(), strict=True
    ):
        exact = np.array([function(value) for value in row.tolist()])
        assert np.max(abs(result - exact) / np.spacing(np.float32(abs(exact)))) <= 16, name


def test_arguments_may_mix_types_and_brackets_may_hold_several_indices():
    x = np.float32([[-3, 0.5], [4, 2]])
    formula = "max(x[j, i], 0) + clamp(x[i, j], 0, 1) + sqrt(4 * j) + hypot(3 * i, 4 * i)"
    i, j = np.indices(x.shape)
    expected = np.maximum(x.T, 0) + x.clip(0, 1) + 2 * j + 5 * i
    np.testing.assert_array_equal(cw.index_map(formula, x=x, device="metal"), expected)


@pytest.mark.parametrize("radius", [0, 6, 20])
def test_an_images_tiles_fit_the_group_memory(radius):
    pixels = np.random.default_rng(0).integers(0, 256, (30, 50), "u1")
    out = np.zeros_like(pixels)
    formula = "clamp(at(radius, 0).r, 0, 1)"
    cw.image.process(pixels, out, formula, radius=radius, edge="clamp", device="metal")
    np.testing.assert_array_equal(out, pixels[:, np.minimum(np.arange(50) + radius, 49)])


@pytest.mark.parametrize(("dtype", "width"), [("f4", 1), ("u8", 3), ("i1", 40)])
def test_a_scattered_maximum_needs_no_atomic_that_apple_lacks(dtype, width):
    rng = np.random.default_rng(0)
    refs, x = rng.integers(0, 30, 3000), rng.integers(0, 120, (3000, width)).astype(dtype)
    y, expected = np.zeros((2, 30, width), dtype)
    np.maximum.at(expected, refs, x)
    np.testing.assert_array_equal(cw.scatter_max(y, refs, x, device="metal"), expected)
