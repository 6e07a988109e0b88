"""CUDA's library gives the same results when it is translated."""

import math
import re

import crosswarp as cw
import numpy as np
import pytest

from tests.cli.command import ROOT
from tests.translate.comparing import translated

LIBRARY = ROOT / "tests/cuda_lib/kernels"
RANDOM = np.random.default_rng(0)


def evaluate(module, rows, x, y, dtype):
    out = np.zeros((len(rows), len(x)), dtype)
    module["evaluate"](x, y, out, len(x), total_threads=len(x), group_size=256)
    return out


def assert_expressions_alike(file, rows, x, y, **defines):
    defines["EXPRESSIONS"] = " ".join(f"KEEP({row})" for row in rows)
    expected = evaluate(
        cw.load(file, defines=defines), rows, x, y, x.dtype if "GROUP" not in defines else np.int64
    )
    got = evaluate(translated(file, defines=defines), rows, x, y, expected.dtype)
    for row, got_row, expected_row in zip(rows, got, expected, strict=True):
        np.testing.assert_array_equal(got_row, expected_row, row)


WARP_ROWS = """
__shfl_sync(everyone, x, y + 37); __shfl_sync(everyone, x, -1, 8);
__shfl_up_sync(everyone, float(x), 3); __shfl_up_sync(everyone, x * 0x100000001ll, y, 4);
__shfl_down_sync(everyone, x, 5, 16); __shfl_down(__half2(0, x), 1).y;
__shfl_xor_sync(everyone, x, 21); __shfl_xor_sync(everyone, x, 9, 8); __ballot_sync(eight, y == 2);
__any_sync(eight, y == 3); __all_sync(eight, y != 1); __uni_sync(eight, y);
y == 2 ? __activemask() : 0; alike; __match_any_sync(eight, y * 0x100000000ll);
__match_all_sync(eight, float(y > 0), &flag); flag; __reduce_add_sync(everyone, x);
__reduce_min_sync(eight, x); __reduce_or_sync(alike, 1u << threadIdx.x % 32);
__syncthreads_count(y == 2); __syncthreads_and(y == 1); __syncthreads_or(y == 3);
sum_in_memory(block, x); sum_in_memory(cg::tiled_partition(block, 16), x);
cg::this_grid().thread_rank() + cg::this_grid().size();
cg::reduce(cg::binary_partition(warp, x > 0), 1, cg::plus<int>()); sum_repeatedly(warp, x);
y == 2 ? cg::inclusive_scan(cg::coalesced_threads(), x) : 0
"""
GROUP_ROWS = """
group.thread_rank() + 1000 * group.size(); group.meta_group_rank(); group.shfl(x, group.size() - 1);
group.any(y == 3) + 2 * group.all(y == 1); cg::reduce(group, float(x), cg::plus<float>());
cg::reduce(group, 1ll * x, cg::less<long long>());
cg::reduce(group, x, [](int a, int b) { return a ^ b; }); cg::inclusive_scan(group, x);
cg::exclusive_scan(group, x); group.shfl_up(make_char3(0, 0, x), 2).z; group.shfl_down(x, 3);
group.ballot(y == 1); group.match_any(y)
"""


def rows_in(text):
    return [row.strip() for row in re.split(r";(?! })", text)]


@pytest.mark.parametrize(
    ("rows", "group"),
    [
        (WARP_ROWS, "warp"),
        (GROUP_ROWS, "warp"),
        (GROUP_ROWS, "cg::tiled_partition<4>(warp)"),
        (GROUP_ROWS, "cg::labeled_partition(warp, y)"),
    ],
    ids=["warps", "tile of 32", "tile of 4", "coalesced"],
)
def test_warp_functions_and_groups(rows, group):
    x = RANDOM.integers(-50, 50, 512, np.int32)
    y = RANDOM.integers(0, 4, 512, np.int32)
    file = LIBRARY / "cooperation.cu"
    assert_expressions_alike(file, rows_in(rows), x, y, GROUP=f"const auto group = {group};")


INTEGER_ROWS = """
__popc(a); __popcll(x); __clz(a); __clzll(x); __ffs(a); __ffsll(x); __brev(a); __brevll(x);
__byte_perm(a, b, c); __funnelshift_l(a, b, c); __funnelshift_r(a, b, c);
__funnelshift_lc(a, b, c % 64); __funnelshift_rc(a, b, c % 64); __fns(a, b % 32, int(c % 9) - 4);
__mul24(a, b); __umul24(a, b); __mulhi(a, b); __umulhi(a, b); __umul64hi(x, y); __mul64hi(x, y);
__hadd(int(a), int(b)); __urhadd(a, b); __sad(a, b, c); __usad(a, b, c); __dp4a(a, b, c);
__dp4a(int(a), int(b), int(c)); __vsadu4(a, b); __vadd4(a, b); __vsub4(a, b); min(a, int(b));
max(int(a), int(b)); llmin(x, y); abs(int(a)); a << b % 40; int(a) >> b % 40; x >> b % 70;
__float_as_uint(__int2float_rn(a))
"""


PACKED = "add sub addss addus subss subus mins minu maxs maxu absdiffs absdiffu avgu haddu"
PACKED += " cmpeq cmpne cmplts cmpleu cmpgtu cmpges seteq setne setltu setles setgts setgeu"
PACKED_ROWS = [f"__v{name}{count}(a, b)" for name in PACKED.split() for count in (2, 4)]
PACKED_ROWS += ["__vneg2(a)", "__vabs4(a)", "__vimax3_s32(a, b, c)", "__viaddmin_u32(a, b, c)"]


def test_integer_functions():
    x, y = RANDOM.integers(0, 1 << 64, (2, 512), np.uint64)
    x[:4] = [0, 1, (1 << 64) - 1, 1 << 31]
    assert_expressions_alike(LIBRARY / "integers.cu", rows_in(INTEGER_ROWS) + PACKED_ROWS, x, y)


@pytest.mark.parametrize("name", ["by_group", "by_pipeline", "by_primitives"])
def test_asynchronous_copies(name):
    rows, out = RANDOM.integers(0, 1000, (4, 128), np.int16), np.zeros((4, 128), np.int16)
    translated(LIBRARY / "copies.cu", kernels=[name])[name](rows, out, groups=1, group_size=128)
    np.testing.assert_array_equal(out, rows[:, ::-1])


REAL_ROWS = """
rintf(x); roundf(x); fmodf(x, y); copysignf(x, y); fdimf(x, y); fminf(x, y); ldexpf(x, 3); logbf(x);
ilogbf(x); lrintf(x); frexpf(x, &n) + n; modff(x, &z) + 2 * z; nextafterf(x, y); __saturatef(x);
fmaf(x, y, x); __fdividef(x, y); __fadd_rn(x, y); __frcp_rn(x); __float2int_rd(x);
__float2int_ru(x); __float2uint_rz(fabsf(x)); __float2ll_rn(x); isnan(x) + 2 * signbit(x);
__hadd(h, g); __hsub(h, g); __hmul(h, g); __hdiv(h, g); __hneg(h); __habs(h); __hmin(h, g);
__hfma(h, g, h); __hfma_relu(h, g, h); __hadd_sat(h, g); __hmul2_sat(pair, swapped).y; hfloor(h);
hsqrt(__habs(h)); hrcp(h); h2ceil(pair).x; __hlt(h, g); __hne(h, g); __hge2(pair, swapped).x;
__hble2(pair, pair); pair == swapped; (pair * swapped).x; __hmax2(pair, swapped).y;
__high2float(__hfma2(pair, pair, swapped)); h * g
"""


@pytest.mark.parametrize("narrow", ["__half", "__nv_bfloat16"])
def test_floats_of_32_and_16_bits(narrow):
    rows = rows_in(REAL_ROWS)
    source = f"""#include <cuda_bf16.h>
        __global__ void evaluate(const float* xs, const float* ys, float* out, int count) {{
          int i = blockIdx.x * blockDim.x + threadIdx.x, n;
          float x = xs[i], y = ys[i], z;
          const {narrow} h = x, g = y;
          const {narrow}2 pair(h, g), swapped = __lowhigh2highlow(pair);
          {"".join(f"out[i + {at} * count] = {row};" for at, row in enumerate(rows))}
        }}"""
    x, y = RANDOM.normal(0, 3, (2, 256)).astype(np.float32)
    expected = evaluate(cw.compile(source, language="cuda"), rows, x, y, np.float32)
    got = evaluate(translated(source), rows, x, y, np.float32)
    for row, got_row, expected_row in zip(rows, got, expected, strict=True):
        np.testing.assert_array_equal(got_row, expected_row, row)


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
