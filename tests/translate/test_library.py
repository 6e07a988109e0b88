"""The rest of CUDA's library, beyond the conformance suite, translates to the same results."""

import itertools
import math
import re

import numpy as np
import pytest

from tests.translate.comparing import LIBRARY, assert_expressions_alike, translated

RANDOM = np.random.default_rng(0)


def rows_in(text):
    """`{p,q}` makes a row for each choice."""
    rows = []
    for row in text.split(";"):
        parts = [
            part.split(",") if at % 2 else [part] for at, part in enumerate(re.split("[{}]", row))
        ]
        rows += ["".join(choice).strip() for choice in itertools.product(*parts)]
    return rows


INTEGER_ROWS = """
__{,u}{,r}hadd(a, b); {u,ll,ull}{min,max}(x, y); abs(int(a)); __nv_bswap{16,32,64}(x);
a << b % 40; int(a) >> b % 40; x >> b % 70; __dp2a_{lo,hi}(a, b, c); __dp2a_lo(int(a), int(b), 1);
__v{abs,absss,neg,negss}{2,4}(a); __v{add,sub}{,ss,us}{2,4}(a, b); __vhaddu{2,4}(a, b);
__v{min,max,avg,absdiff,sad}{s,u}{2,4}(a, b); __v{set,cmp}{eq,ne}{2,4}(a, a & b);
__v{set,cmp}{lt,le,gt,ge}{s,u}{2,4}(a, b); __vi{min,max}_{s32,s16x2}_relu(a, b);
__vi{min3,max3,addmin,addmax}_{s32,u32,s16x2,u16x2,s32_relu,s16x2_relu}(a, b, c);
(__vib{min,max}_{s,u}32(a, b, &high), high); __vib{min,max}_{s,u}16x2(a, b, &high, &low);
high + 2 * low; make_uint1(a).x; make_longlong1(x).x
"""


def test_integer_functions():
    x, y = RANDOM.integers(0, 1 << 64, (2, 512), np.uint64)
    x[:5] = [0, 1, (1 << 64) - 1, 1 << 31, 0x80807F7F]
    assert_expressions_alike(LIBRARY / "integers.cu", rows_in(INTEGER_ROWS), x, y, np.uint64)


NARROW_ROWS = """
__h{add,sub,mul}{,_rn,_sat}(h, g); __h{div,min,max,min_nan,max_nan}(h, g); __h{neg,abs,isnan}(h);
__hfma{,_sat,_relu}(h, g, h); __h{mul2_sat,max2,min2_nan,2div}(pair, swapped).y; h2ceil(pair).x;
h{floor,rcp,trunc}(h); __hisnan2(pair).y; __hcmadd(pair, swapped, pair).{x,y};
__h{eq,ne,lt,le,gt,ge}{,u}(h, g); __h{eq,ne,lt,ge}{,u}2(pair, swapped).x;
__hb{eq,ne,le}{,u}2(pair, swapped); __h{ne,gt}{,u}2_mask(pair, swapped) % 65537;
WITH_SUFFIX(NARROW, _raw)(h).x; WITH_SUFFIX(NARROW, 2_raw)(pair).y;
NARROW(WITH_SUFFIX(NARROW, _raw)(g)); __saturatef(x); __float2{int,uint,ll}_r{n,z,d,u}(x);
scalblnf(x, 3); ilogbf(x); __frcp_r{n,z,d,u}(x)
"""


@pytest.mark.parametrize("narrow", ["__half", "__nv_bfloat16"])
def test_floats_of_32_and_16_bits(narrow):
    x, y = RANDOM.normal(0, 3, (2, 256)).astype(np.float32)
    x[:3], y[:3] = [np.nan, 1, 2], [1, np.nan, 2]
    defines = {"REAL": "float", "RESULT": "float", "NARROW": narrow}
    rows = rows_in(NARROW_ROWS)
    assert_expressions_alike(LIBRARY / "reals.cu", rows, x, y, np.float32, **defines)


def inverse(function):
    def bisect(value, low=-30.0, high=30.0):
        rises = function(high) > function(low)
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if (function(middle) < value) == rises else (low, middle)
        return low

    return bisect


def normal(x):
    return math.erfc(-x / math.sqrt(2)) / 2


# The functions that Metal lacks: Python's value, the range of x, and the largest relative error.
MATHS = {
    "erff(x)": (math.erf, -5, 5, 1e-6),
    "erfcf(x)": (math.erfc, -4, 9, 1e-6),
    "erfcxf(x)": (lambda x: math.exp(x * x) * math.erfc(x), -5, 20, 1e-6),
    "normcdff(x)": (normal, -12, 6, 1e-6),
    "erfinvf(x)": (inverse(math.erf), -0.9999, 0.9999, 1e-6),
    "erfcinvf(x)": (inverse(math.erfc), 1e-6, 0.9, 1e-6),
    "normcdfinvf(x)": (inverse(normal), 1e-6, 0.45, 1e-6),
    "expm1f(x)": (math.expm1, -3, 3, 1e-6),
    "log1pf(x)": (math.log1p, -0.99, 3, 1e-6),
    "cbrtf(x)": (np.cbrt, -1000, 1000, 1e-6),
    "hypotf(x, 3e30f) / 1e30f": (lambda x: math.hypot(x, 3e30) / 1e30, -1e31, 1e31, 1e-6),
    "remainderf(x, 1.25f) + 2": (lambda x: math.remainder(x, 1.25) + 2, -100, 100, 1e-6),
    "tgammaf(x)": (math.gamma, -6.5, 30, 1e-5),
    "lgammaf(x) + 10": (lambda x: math.lgamma(x) + 10, -3.5, 100, 1e-5),
}


def test_maths_that_metal_lacks():
    lines = [f"x = xs[{row}][i]; xs[{row}][i] = {call};" for row, call in enumerate(MATHS)]
    source = (
        f"__global__ void f(float xs[][256]) {{ int i = threadIdx.x; float x; {''.join(lines)} }}"
    )
    xs = np.array(
        [RANDOM.uniform(low, high, 256) for _, low, high, _ in MATHS.values()], np.float32
    )
    got = xs.copy()
    translated(source)["f"](got, total_threads=256, group_size=256)
    for (call, (function, _, _, error)), x, row in zip(MATHS.items(), xs, got, strict=True):
        np.testing.assert_allclose(
            row, [function(each) for each in x.tolist()], error, err_msg=call
        )
