#!/usr/bin/env python3
"""Writes src/kernel_lib/math/fitted.h. Needs mpmath and clang-format.

Each polynomial is a weighted least-squares fit at Chebyshev nodes, which is close to minimax, and
has the fewest terms that keep its weighted error under a quarter of an ulp.
"""

import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.dps = 110
OUTPUT = Path(__file__).resolve().parent.parent / "src/kernel_lib/math/fitted.h"
DIGITS = {"float": 24, "double": 53}
NODES = 72

Function = Callable[[Any], Any]


@dataclass
class Fit:
    name: str
    meaning: str
    function: Function
    ranges: dict[str, tuple[float, float]]
    # How much an error in the polynomial counts, given the argument and the exact value.
    weight: Callable[[Any, Any], Any]


def both(low: float, high: float) -> dict[str, tuple[float, float]]:
    return dict.fromkeys(DIGITS, (low, high))


def rounded(value: Any, kind: str) -> float:
    if kind == "double":
        return float(value)
    return float(struct.unpack("f", struct.pack("f", float(value)))[0])


def coefficients_of(fit: Fit, kind: str) -> list[float]:
    low, high = fit.ranges[kind]
    angles = [mp.pi * (i + mp.mpf(0.5)) / NODES for i in range(NODES)]
    nodes = [(low + high) / 2 + (high - low) / 2 * mp.cos(angle) for angle in angles]
    points = [(x, y, fit.weight(x, y)) for x in nodes for y in [fit.function(x)]]
    moments = [sum(w * w * x**k for x, _, w in points) for k in range(NODES)]
    targets = [sum(w * w * x**k * y for x, y, w in points) for k in range(NODES // 2)]

    def solve(known: list[float], terms: int) -> list[Any]:
        free = range(len(known), terms)
        right = [targets[i] - sum(c * moments[i + j] for j, c in enumerate(known)) for i in free]
        return [*known, *mp.lu_solve([[moments[i + j] for j in free] for i in free], right)]

    def error(terms: int) -> Any:
        highest_first = solve([], terms)[::-1]
        return max(abs(w * (mp.polyval(highest_first, x) - y)) for x, y, w in points)

    terms = next(n for n in range(2, NODES // 2) if error(n) < 2.0 ** -(DIGITS[kind] + 2))
    # Round the largest terms first, so that the later ones make up for it.
    known: list[float] = []
    for term in range(min(3, terms - 1)):
        known.append(rounded(solve(known, terms)[term], kind))
    return [rounded(c, kind) for c in reversed(solve(known, terms))]


def literal(value: float, kind: str) -> str:
    if kind == "double":
        return repr(value)
    texts = (repr(float(f"{value:.{digits}g}")) for digits in range(1, 10))
    return next(text for text in texts if rounded(float(text), kind) == value) + "f"


def odd_tail(function: Function) -> Function:
    """P, where function(x) = x + x^3 P(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def erfcx_tail(q: Any) -> Any:
    x = 3 * (1 + q) / (1 - q)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def erfinv_ratio(w: Any) -> Any:
    """erfinv(x) / x, where w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    log_complement = -w - mp.log1p(x)
    return mp.findroot(lambda y: mp.log(mp.erfc(y)) - log_complement, mp.sqrt(w)) / x


def erfinv_excess(centre: float, x: Any) -> Any:
    return erfinv_ratio((x + centre) ** -4) - (x + centre) ** -2


def lgamma_ratio(root: int, x: Any) -> Any:
    return mp.loggamma(root + x) / x


def stirling_tail(z: Any) -> Any:
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def relative(_: Any, value: Any) -> Any:
    return 1 / value


FITS = [
    Fit(
        "exp_tail",
        "(e^x - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        both(-0.347, 0.347),
        lambda x, _: abs(x),
    ),
    Fit(
        "atanh_tail",
        "(2 atanh(s) - 2s) / s^3, for x = s^2",
        lambda z: 2 * odd_tail(mp.atanh)(z),
        both(0, 0.0295),
        lambda z, _: z,
    ),
    Fit(
        "fine_atanh_tail",
        "(2 atanh(s) - 2s - 2s^3 / 3) / s^5, for x = s^2, with the digits that a power needs",
        lambda z: (2 * odd_tail(mp.atanh)(z) - mp.mpf(2) / 3) / z,
        {"double": (0, 0.0295)},
        lambda z, _: 400 * z * z,
    ),
    Fit(
        "sin_tail",
        "(sin(r) - r) / r^3, for x = r^2",
        odd_tail(mp.sin),
        both(0, 0.62),
        lambda z, _: z,
    ),
    Fit(
        "cos_tail",
        "(cos(r) - 1 + r^2 / 2) / r^4, for x = r^2",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        both(0, 0.62),
        lambda z, _: z * z,
    ),
    Fit(
        "asin_tail",
        "(asin(s) - s) / s^3, for x = s^2",
        odd_tail(mp.asin),
        {"double": (0, 0.25)},
        lambda z, _: z,
    ),
    Fit(
        "atan_tail",
        "(atan(t) - t) / t^3, for x = t^2",
        odd_tail(mp.atan),
        {"double": (0, 0.25)},
        lambda z, _: z,
    ),
    Fit(
        "erf_tail",
        "erf(r) / r - 1, for x = r^2",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        both(0, 1),
        lambda _, __: 0.5,
    ),
    Fit(
        "log2_erfc",
        "log2(erfc(1 + x))",
        lambda t: mp.log(mp.erfc(1 + t), 2),
        {"float": (0, 3), "double": (0, 5)},
        lambda _, value: 2**value / 2,
    ),
    Fit(
        "erfcx_tail",
        "(1 + 2r) erfcx(r) - 1, for x = (r - 3) / (r + 3)",
        erfcx_tail,
        both(-1, 1),
        lambda _, __: 0.5,
    ),
    Fit(
        "central_erfinv",
        "erfinv(p) / p, for x = -log(1 - p^2) - 2",
        lambda t: erfinv_ratio(t + 2),
        both(-2, 3),
        relative,
    ),
    *(
        Fit(
            f"{name}_erfinv",
            f"erfinv(p) / p - sqrt(w), for w = -log(1 - p^2) and x = w^(-1/4) - {centre}",
            partial(erfinv_excess, centre),
            both(-reach, reach),
            lambda _, __: 0.2,
        )
        for name, centre, reach in (("outer", 0.5625, 0.11), ("far", 0.328125, 0.14))
    ),
    Fit(
        "stirling_tail",
        "r (lgamma(r) - (r - 1/2) log(r) + r - log(2 pi) / 2), for x = 1 / r^2",
        stirling_tail,
        {"double": (0, 0.01)},
        lambda z, _: 20 * mp.sqrt(z),
    ),
    *(
        Fit(
            f"lgamma_near_{name}",
            f"lgamma({root} + x) / x",
            partial(lgamma_ratio, root),
            {"double": (-0.125, 0.125)},
            relative,
        )
        for name, root in (("one", 1), ("two", 2))
    ),
]


def turn_digits() -> str:
    words = 38
    with mp.workprec(32 * words + 64):
        digits = int(mp.floor(2 ** (32 * (words - 1)) / (2 * mp.pi)))
    listed = ", ".join(f"0x{digits >> 32 * i & 0xFFFFFFFF:08x}" for i in reversed(range(words)))
    return (
        "// 32 bits of 1 / (2 pi). The point comes after word 0.\n"
        "__CW_MATH unsigned turn_digits(unsigned word) {\n"
        f"static constexpr unsigned digits[] = {{{listed}}};\nreturn digits[word];\n}}\n"
    )


def definition(fit: Fit) -> str:
    text = f"// {fit.meaning}\n"
    for kind, (low, high) in fit.ranges.items():
        listed = ", ".join(literal(c, kind) for c in coefficients_of(fit, kind))
        text += f"__CW_MATH {kind} {fit.name}({kind} x) {{  // x in [{low}, {high}]\n"
        text += f"return polynomial(x, {listed});\n}}\n"
    return text


def main() -> None:
    parts = [
        f"// Written by scripts/{Path(__file__).name}. Do not edit.\n#pragma once\n",
        '#include "math/double/primitives.h"\n',
        "namespace __cw_math {\n",
        *[definition(fit) for fit in FITS],
        turn_digits(),
        "}  // namespace __cw_math\n",
    ]
    OUTPUT.write_text("\n".join(parts))
    subprocess.run(["clang-format-22", "-i", OUTPUT], check=True)


if __name__ == "__main__":
    main()
