"""Translations pass strict mode, and give the CUDA's results on the CPU."""

import re

import crosswarp as cw
import numpy as np
import pytest

from tests.cli.command import ROOT
from tests.translate.comparing import assert_alike, name_in_metal, translated

CUDA = ROOT / "tests/cuda/kernels"
RANDOM = np.random.default_rng(0)


def test_every_way_of_naming_a_kernel():
    names = [*cw.load(CUDA / "names.cu").kernel_names, "generic<int, 3, true>"]
    module = translated(CUDA / "names.cu", kernels=names)
    written = []
    for name in names:
        kernel = module[name_in_metal(name)]
        x = np.zeros(1, kernel.info().parameters[0].dtype)
        kernel(x, total_threads=1)
        written.append(int(x[0]))
    assert sorted(written) == [-3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 14]


def arguments_for(kernel, count):
    def argument(parameter):
        is_real = "float" in parameter.dtype
        if parameter.kind == "value":
            return 0.5 if is_real else count
        values = RANDOM.random(1 << 16) + 0.1 if is_real else RANDOM.integers(0, 8, 1 << 16)
        return values.astype(parameter.dtype)

    return [argument(each) for each in kernel.info().parameters if each.kind != "group_memory"]


WORKLOADS = [
    file
    for file in sorted(ROOT.glob("bench/workloads/*/kernel.cu"))
    if file.parent.name not in ("nested", "overheads")
]


@pytest.mark.parametrize("file", WORKLOADS, ids=lambda file: file.parent.name)
def test_benchmarks(file):
    original, translation = cw.load(file), translated(file)
    assert translation.kernel_names == original.kernel_names
    for name in original.kernel_names:
        launch = {"groups": 2, "group_size": 256, "shared_bytes": 1024}
        if "threadIdx.y" in file.read_text():
            launch |= {"groups": (2, 2), "group_size": (16, 16)}
        arguments = arguments_for(original[name], 32)
        assert_alike(original[name], translation[name], arguments, 1e-5, **launch)


RACES = ROOT / "tests/check/races.cu"
BEYOND_METAL = re.compile(r"<<<")


def correct_twins():
    bodies = re.split(r"^KERNEL\((\w+)\)", RACES.read_text(), flags=re.MULTILINE)[1:]
    pairs = zip(bodies[::2], bodies[1::2], strict=True)
    return [f"{name}<false>" for name, body in pairs if not BEYOND_METAL.search(body)]


def test_the_checkers_correct_twins():
    names = correct_twins()
    original, translation = cw.load(RACES), translated(RACES, kernels=names)
    for name in names:
        results = []
        for kernel in (original[name], translation[name_in_metal(name)]):
            x, y = np.arange(128, dtype=np.int32), np.zeros(128, np.int32)
            kernel(x, y, groups=2, group_size=64, shared_bytes=256)
            results.append(np.sort([x, y]).tolist())
        assert results[0] == results[1], name


def test_structs_with_pointers_take_an_argument_for_each_member():
    source = """
        struct Matrix { int width; float* elements; float scales[2]; };
        struct Negate { __device__ float operator()(float x) const { return -x; } };
        __device__ float& at(Matrix m, int row) { return m.elements[row * m.width]; }
        __global__ void f(Negate negate, const Matrix m, float3 shift, Negate) {
          at(m, threadIdx.x) = negate(m.scales[1]) + shift.z;
        }"""
    x = np.zeros(4, np.float32)
    translated(source)["f"](2, x, np.float32([3, 4]), np.float32([0, 0, 10]), total_threads=2)
    assert x.tolist() == [6, 0, 6, 0]


def test_variables_become_buffers_after_the_parameters():
    source = """
        __constant__ float weights[3];
        __device__ int calls;
        __device__ float weigh(float x) { atomicAdd(&calls, 1); return x * weights[threadIdx.x]; }
        __global__ void f(float* x) { x[threadIdx.x] = weigh(x[threadIdx.x]); }"""
    x, calls = np.float32([1, 2, 3]), np.zeros(1, np.int32)
    translated(source)["f"](x, weights=np.float32([10, 20, 30]), calls=calls, total_threads=3)
    assert (x.tolist(), calls.tolist()) == ([10, 40, 90], [3])


def test_a_table_that_is_written_stays_in_device_memory():
    source = """
        __device__ int counts[2] = {5, 6};
        __global__ void f(int* x) { *x = counts[1]++; }"""
    assert "`counts` is a buffer, which the host must fill" in cw.translate(source)
    x, counts = np.zeros(1, np.int32), np.int32([5, 6])
    translated(source)["f"](x, counts, total_threads=1)
    assert (x.tolist(), counts.tolist()) == ([6], [5, 7])


def test_doubles_are_narrowed_on_request():
    source = "__global__ void f(double2* x, double y) { x->y = sqrt(y) + min(x->x, DBL_MAX); }"
    x = np.float32([1, 0])
    translated(source, narrow_double=True)["f"](x, 9, total_threads=1)
    assert x.tolist() == [1, 4]


def test_an_overload_for_doubles_gives_way_to_that_for_floats():
    source = """__device__ double half_of(double x) { return x * 0.5; }
        __device__ float half_of(float x) { return x / 2; }
        __global__ void f(double* x, float* y) { *x = half_of(*x); *y = half_of(*y); }"""
    x, y = np.float32([3]), np.float32([5])
    translated(source, narrow_double=True)["f"](x, y, total_threads=1)
    assert (x.item(), y.item()) == (1.5, 2.5)


def test_a_template_for_floats_outlives_an_overload_for_doubles():
    source = """template <class T> __device__ T bump(T x) { return x + 1; }
        __device__ double bump(double x) { return x + 1e-12; }
        __global__ void f(double* x, float* y) { *x = bump(*x); *y = bump(*y); }"""
    x, y = np.float32([3]), np.float32([5])
    translated(source, narrow_double=True)["f"](x, y, total_threads=1)
    assert y.item() == 6


def test_a_triple_has_twelve_bytes_in_a_templates_constants():
    source = """template <class T> struct Size { enum { bytes = sizeof(T) }; };
        __global__ void f(int* x) { *x = Size<float3>::bytes; }"""
    x = np.zeros(1, np.int32)
    translated(source)["f"](x, total_threads=1)
    assert x.item() == 12


def test_a_kernel_for_signed_chars_is_not_that_for_chars():
    source = "template <class T> __global__ void f(T* x) { *x = std::is_same_v<T, int8_t>; }"
    x = np.zeros(1, np.int8)
    translated(source, kernels=["f<int8_t>"])["f_int8_t"](x, total_threads=1)
    assert x.item() == 1


def test_what_metal_lacks_may_stand_in_a_branch_that_is_never_taken():
    source = """__device__ void complain(const char* name) { printf("no %s", name); }
        template <int N> __global__ void f(int* x) {
          if (N > 64) { complain("such size"); return; }
          *x = N; }"""
    x = np.zeros(1, np.int32)
    translated(source, kernels=["f<32>"])["f_32"](x, total_threads=1)
    assert x.item() == 32
    with pytest.raises(cw.CompileError, match="no %s"):
        cw.translate(source, kernels=["f<128>"])


def test_printf_goes_to_metals_log(capfd):
    translated(r'__global__ void f() { printf("thread %d\n", threadIdx.x); }')["f"](total_threads=2)
    assert capfd.readouterr().out == "thread 0\nthread 1\n"


def test_literal_strings_go_into_the_logs_format(capfd):
    source = r'__global__ void f() { printf("%d%% %s in %s\n", 5, "of 100%", __func__); }'
    translated(source)["f"](total_threads=1)
    assert capfd.readouterr().out == "5% of 100% in f\n"


def test_the_one_atomic_of_64_bits_that_metal_has():
    source = "__global__ void f(unsigned long long* x) { atomicMax(x, 1ull << threadIdx.x); }"
    x = np.zeros(1, np.uint64)
    translated(source)["f"](x, total_threads=40, group_size=40)
    assert x.item() == 1 << 39


def test_one_template_serves_integers_and_floats():
    source = """template <class T> __global__ void f(T* x, T a) {
        x[0] = max(x[0], a) + sqrt(a) + abs(-a);
        atomicAdd(x, a); }"""
    module = translated(source, kernels=["f<int>", "f<float>"])
    whole, real = np.int32([7]), np.float32([0.5])
    module["f_int"](whole, 4, total_threads=1)
    module["f_float"](real, 2.25, total_threads=1)
    assert (whole.item(), real.item()) == (17, 8.25)


@pytest.mark.parametrize(
    ("helpers", "statement", "expected"),
    [
        (
            "__device__ void put(float v, float* p) { if (p) *p = v; }",
            "float f; put(x[i], &f); put(f, y + i); put(2, nullptr);",
            lambda x: x,
        ),
        (
            "__device__ float twice(const float& a) { return 2 * a; }",
            "y[i] = twice(x[i]) + twice(i) + twice(1);",
            lambda x: 2 * x + 2 * np.arange(64) + 2,
        ),
        (
            "struct S { float v; __device__ S() : v(0) {} __device__ S(float v) : v(v) {} };",
            "__shared__ S s[64]; s[i] = S(x[i]); __syncthreads(); y[i] = s[63 - i].v;",
            lambda x: x[::-1],
        ),
        (
            "#define uint unsigned int",
            "uint own = i; int last = 9; y[i] = x[min(own, last)];",
            lambda x: x[np.minimum(np.arange(64), 9)],
        ),
    ],
    ids=["null argument", "converted reference", "unused constructor", "macro for a type"],
)
def test_what_metal_would_read_otherwise(helpers, statement, expected):
    source = f"""{helpers}
    __global__ void k(const float* x, float* y) {{ int i = threadIdx.x; {statement} }}"""
    kernel = cw.compile(cw.translate(source, to="metal"), language="metal", strict=True)["k"]
    x, y = np.arange(64, dtype="f4") ** 2, np.zeros(64, "f4")
    kernel(x, y, groups=1, group_size=64)
    np.testing.assert_array_equal(y, expected(x))
