"""A translation reads as its source did, and what has none is refused."""

import re
from pathlib import Path

import crosswarp as cw
import pytest

SOURCE = """\
// A licence, which must stay.

#include <vector>
#include "tile.cuh"

#define UNUSED 1
static std::vector<float> data;

// Adds a row.
template <class T>
__device__ __forceinline__ T add_row(const T* row, int n) {
  T sum = 0;  // So far.
#pragma unroll
  for (int i = threadIdx.x; i < n; i += TILE) sum += row[i];
  return sum;
}

// Not for the device.
int main() { return UNUSED; }

extern "C" __global__ void total(const float* __restrict__ x, float* out, const int n) {
#ifdef NEVER
  asm("trap;");
#endif
  float sum = expf(add_row(x, n));
  atomicAdd(out, sum);
}
"""

CODE = """\
#include <metal_stdlib>
using namespace metal;

#define TILE 32

// Adds a row.
template <class T>
inline T add_row(const device T* row, int n, uint3 threadIdx) {
  T sum = 0;  // So far.
#pragma unroll
  for (int i = threadIdx.x; i < n; i += TILE) sum += row[i];
  return sum;
}

kernel void total(const device float* x [[buffer(0)]],
                  device float* out [[buffer(1)]],
                  constant int& n [[buffer(2)]],
                  uint3 threadIdx [[thread_position_in_threadgroup]]) {
  float sum = exp(add_row(x, n, threadIdx));
  atomic_fetch_add_explicit((device atomic_float*)out, sum, memory_order_relaxed);
}
"""


def test_names_comments_macros_and_layout_stay(crosswarp):
    Path("total.cu").write_text(SOURCE)
    Path("tile.cuh").write_text("#pragma once\n#ifndef TILE\n#define TILE 32\n#endif\n")
    assert crosswarp.output("translate total.cu --to metal -o total.metal") == ""
    text = Path("total.metal").read_text()
    assert text.startswith("// A licence, which must stay.\n\n// Translated from total.cu")
    assert "dispatchThreadgroups" in text
    assert text[text.index("#include") :] == CODE
    assert cw.translate(Path("total.cu")) == text
    assert "#define TILE 8\n" in crosswarp.output("translate total.cu -D TILE=8")


def test_only_the_helpers_that_are_used_are_written():
    text = cw.translate("__global__ void f(float* x) { *x = log1pf(*x); }")
    assert re.findall(r"^inline \w+ (\w+)", text, re.MULTILINE) == ["log1p"]


def test_a_shift_keeps_its_sign_where_the_count_is_known_to_fit():
    text = cw.translate("""__global__ void f(unsigned* x, int n) {
        for (int i = 0; i < 4; ++i) x[i] = (x[4] >> 8 * i) + (1 << (n & 31)) + (1 << n); }""")
    assert "(x[4] >> 8 * i) + (1 << (n & 31)) + (cuda_shift_left(1, n))" in text


def test_a_shuffle_is_metals_own_only_if_all_lanes_go_one_distance():
    text = cw.translate("""__global__ void f(float* x) {
        for (int i = 1; i < warpSize; i *= 2) *x += __shfl_xor_sync(~0u, *x, i);
        for (int i = 16; i; i >>= 1) *x += __shfl_down_sync(~0u, *x, i);
        *x = __shfl_up_sync(~0u, *x, threadIdx.x & 3); }""")
    assert "*x += simd_shuffle_xor(*x, i);" in text
    assert "*x += simd_shuffle_down(*x, i);" in text
    assert "*x = cuda_shuffle_up(*x, threadIdx.x & 3, 32, simd_lane);" in text


TEMPLATE = "template <class T, int N> __global__ void scale(T* x) { *x *= N; }\n"


@pytest.mark.parametrize(
    ("rest", "kernels", "names"),
    [
        ("int main() { scale<short, 2><<<1, 1>>>(x); }", None, ["scale_short_2"]),
        ("template __global__ void scale<int, 3>(int*);", None, ["scale_int_3"]),
        ("", ["scale<int, -1>", "scale<float, 2>"], ["scale_int_minus1", "scale_float_2"]),
        ("", None, ["scale_float_32"]),
    ],
)
def test_templates_stay_templates(rest, kernels, names):
    text = cw.translate(TEMPLATE + rest, kernels=kernels)
    assert "template <class T, int N> kernel void scale(device T* x [[buffer(0)]])" in text
    assert cw.compile(text).kernel_names == names


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("double y = *x; *x = y;", "no double.*--narrow-double"),
        ("*x = 1e300 * *x;", "no double"),
        ("atomicAdd((unsigned long long*)x, 1);", "no 64-bit atomic.*32 bits"),
        ("float own = 0; atomicAdd(&own, 1);", "only on device and threadgroup"),
        ("again: if (++*x < 3) goto again;", "no goto; use break"),
        ("child<<<1, 1>>>();", "cannot launch another.*from the host"),
        ("__shared__ float s[1]; *(*x > 0 ? s : x) = 1;", "both .* and .* memory"),
        ("*(float*)(size_t)*x = 1;", "made from a number"),
        ('printf("%s", *x > 0 ? "a" : "b");', "no %s"),
        ('asm("trap;");', "inline PTX"),
        ("*x = tex2D<float>(0, 0, 0);", "[Tt]exture"),
        ("*x = unknown;", "undeclared identifier 'unknown'"),
        ("__shared__ float s[9000]; s[threadIdx.x] = 1; *x = s[1];", "would reject.*32"),
    ],
)
def test_refusals_give_the_line_and_a_remedy(line, message):
    source = f"__global__ void child() {{}}\n__global__ void f(float* x) {{ {line} }}"
    with pytest.raises(cw.CompileError, match=rf"<source>:2:.*{message}") as caught:
        cw.translate(source)
    assert str(caught.value).endswith("(--kernel for the command): 'child'")


@pytest.mark.parametrize(
    ("statement", "effect"),
    [
        ("*x = 0.5 * *x; *x = -0.1; *x += 2.0; if (*x > 0.25) *x = *x / 3.0;", None),
        ("*x = 0.1 * *x;", "the last digits"),
        ("*x = 0.5 * *x + 1;", "the last digits"),
        ("*x *= M_PI;", "the last digits"),
        ("*x = sqrt(n);", "the last digits"),
        ("n = ceil(n / 2.0);", "an integer or a comparison"),
        ("n *= 0.5;", "an integer or a comparison"),
        ("if (*x > 0.1) *x = 0;", "an integer or a comparison"),
    ],
)
def test_arithmetic_in_double_is_reported_at_its_line_unless_it_is_exact(statement, effect):
    text = cw.translate(f"__global__ void f(float* x, int n) {{\n{statement} }}")
    warnings = re.findall(r"Warning: .* so (.*) may differ, at (.*)\.", text.replace("\n//  ", ""))
    assert warnings == ([(effect, "<source>:2")] if effect else [])


def test_a_class_is_refused_if_its_layout_would_change():
    source = """struct Empty {}; struct Value : Empty { int x; };
        __global__ void f(Value* values) { values->x = 1; }"""
    with pytest.raises(cw.CompileError, match=r"<source>:2:.*another layout.*bases members"):
        cw.translate(source)


def test_a_vectors_operator_is_not_replaced_within_the_library():
    source = """__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.y, a.y}; }
        __global__ void f(float2* x) { *x = std::accumulate(x, x + 4, *x); }"""
    with pytest.raises(cw.CompileError, match=r"<source>:2:.*its own 'operator\+'.*lambda"):
        cw.translate(source)


@pytest.mark.parametrize(
    ("line", "value", "message"),
    [
        (
            "__device__ const int* g() { static const int t[] = {1, 2}; return t; }",
            "g()[*x]",
            "no static variables.*'t'.*outside the function",
        ),
        (
            "template <class T> __device__ int g(T) { return 1; } "
            "__device__ int g(long long) { return 2; }",
            "g(1l) + g(1ll)",
            "`long long` is `long`.*one of the two types",
        ),
        (
            "template <class T> struct G { enum { v }; }; "
            "template <> struct G<long long> { enum { v = 1 }; };",
            "G<long>::v + G<long long>::v",
            "`long long` is `long`.*one of the two types",
        ),
        (
            "template <class T> struct G { float s; T v = s; };",
            "G<char>{1}.v + G<float>{1}.v",
            "initialiser would differ.*in a constructor",
        ),
        ("__device__ int g() { dim3 d[2]; return d[1].y; }", "g()", "dim3 starts as.*uint3"),
    ],
)
def test_what_would_change_its_meaning_is_refused(line, value, message):
    with pytest.raises(cw.CompileError, match=rf"<source>:1:.*{message}"):
        cw.translate(f"{line}\n__global__ void f(int* x) {{ *x = {value}; }}")


def test_recursion_is_refused():
    source = """__device__ void down(int* x) {
        if (--*x > 0) down(x); }
        __global__ void f(int* x) { down(x); }"""
    with pytest.raises(cw.CompileError, match=r"<source>:2:.*no recursion.*use a loop"):
        cw.translate(source)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("a.cu --to opencl", 2, "expected metal"),
        ("absent.cu", 2, "cannot read 'absent.cu'"),
        ("INVERSE_SQRT", 2, "is Metal already"),
        ("a.cu -o a.cu", 2, "a.cu"),
        ("a.cu --kernel g -o out.metal", 1, "no kernel 'g'; the file has: f"),
        ("a.cu -o out.metal", 1, "a.cu:1:.*no double"),
        ("empty.cu", 1, "there is no kernel"),
    ],
)
def test_the_commands_errors_leave_no_file(crosswarp, line, status, message):
    Path("a.cu").write_text("__global__ void f(double* x) { *x = 1; }")
    Path("empty.cu").touch()
    assert re.search(message, crosswarp.error(f"translate {line}", status))
    assert sorted(path.name for path in Path().iterdir()) == ["a.cu", "empty.cu"]


def test_python_checks_its_arguments():
    with pytest.raises(cw.LaunchError, match="to expects 'metal'"):
        cw.translate("", to="cuda")
    with pytest.raises(cw.LaunchError, match="kernels expects a list"):
        cw.translate("", kernels="f")


@pytest.mark.parametrize("declaration", ["__device__ double", "__shared__ double2"])
def test_a_variable_of_doubles_is_refused(declaration):
    source = f"{declaration} v[2];\n__global__ void f(float* x) {{ *x = *(float*)v; }}"
    with pytest.raises(cw.CompileError, match=r"<source>:2:.*no double"):
        cw.translate(source)


def test_a_variable_of_triples_keeps_its_layout():
    source = "__constant__ float3 v; __global__ void f(float* x) { *x = v.z; }"
    assert "constant packed_float3& v" in cw.translate(source)


def test_an_assertion_is_left_out_under_ndebug():
    source = "#define NDEBUG\n__global__ void f(int* x) { assert(no_such_name); *x = 1; }"
    assert "no_such_name" not in cw.translate(source)
