#!/usr/bin/env python3
"""Prints the polynomials of src/kernel_lib/math, highest power first. Needs NumPy and mpmath.

Each fit minimises the largest relative error of `head(x) + factor(x) * P(variable(x))`.
"""

import mpmath as mp
import numpy as np

mp.mp.dps = 40
HALF_LN2 = float(mp.log(2) / 2)


def minimax(basis, target):
    """Lawson's iteration: least squares, with weight moved to where the error is largest."""
    weights = np.ones(len(target))
    for _ in range(300):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights *= np.abs(basis @ solution - target) + 1e-30
        weights /= weights.sum()
    return solution


def fit(name, function, low, high, terms, head, first_power, step):
    nodes = (low + high) / 2 + (high - low) / 2 * np.cos(np.pi * (np.arange(600) + 0.5) / 600)
    exact = [function(mp.mpf(x)) for x in nodes]
    target = np.array([float(1 - head(mp.mpf(x)) / y) for x, y in zip(nodes, exact, strict=True)])
    powers = first_power + step * np.arange(terms)
    basis = nodes[:, None] ** powers / np.array([float(y) for y in exact])[:, None]
    # Round one coefficient at a time, so that the later ones make up for it.
    rounded = []
    for term in range(terms):
        rounded.append(np.float32(minimax(basis[:, term:], target)[0]))
        target = target - basis[:, term] * float(rounded[-1])
    text = ", ".join(f"{c!s}f" for c in reversed(rounded))
    print(f"{name}: {text}  (error {np.abs(target).max() * 2**24:.3f} / 2^24)")


def around_zero(name, function, reach, terms):
    """x + x^3 P(x^2), for an odd function."""
    fit(name, function, 0, reach, terms, lambda x: x, 3, 2)


def log2_of_ratio(s):
    return mp.log((1 + s) / (1 - s), 2)


fit("exp", mp.exp, -HALF_LN2, HALF_LN2, 5, lambda x: 1, 1, 1)
fit("exp2", lambda x: 2**x, -0.5, 0.5, 6, lambda x: 1, 1, 1)
fit("fast exp2", lambda x: 2**x, 0, 1, 5, lambda x: 1, 1, 1)
fit("expm1", mp.expm1, -HALF_LN2, HALF_LN2, 5, lambda x: x, 2, 1)
fit("log", mp.log1p, 0.5**0.5 - 1, 2**0.5 - 1, 8, lambda x: x, 2, 1)
fit("pow's log2", log2_of_ratio, 0, 0.1716, 4, lambda s: 2 * s / mp.log(2), 3, 2)
around_zero("sin", mp.sin, 1.6, 4)
around_zero("tan", mp.tan, 0.8, 6)
around_zero("asin", mp.asin, 0.5, 5)
around_zero("atan", mp.atan, 1, 8)
around_zero("sinh", mp.sinh, 2, 4)
