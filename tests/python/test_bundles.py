"""Bundles run without the compiler, and open in every later version."""

import os
import pickle
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import crosswarp as cw
import numpy as np
import pytest
import xxhash

from tests.cli.command import BUILD_DIR, ROOT, TIMEOUT, Command

# The format, from docs/bundles.md alone.
MARK = b"\x89CWB\r\n\x1a\n"


def pack(records):
    parts = (part.encode() if isinstance(part, str) else part for pair in records for part in pair)
    return b"".join(struct.pack("<Q", len(part)) + part for part in parts)


def seal(records, version=1):
    body = records if isinstance(records, bytes) else pack(records)
    start = MARK + struct.pack("<QQ", version, len(body) + 48) + body
    return start + xxhash.xxh3_128_intdigest(start).to_bytes(16, "little") + MARK


def records_of(file):
    parts, rest = [], file.read_bytes()[24:-24]
    while rest:
        end = 8 + struct.unpack_from("<Q", rest)[0]
        parts.append(rest[8:end])
        rest = rest[end:]
    return [(key.decode(), value) for key, value in zip(parts[::2], parts[1::2], strict=True)]


# As an old release wrote it. This must open in every later one.
FORMAT_1 = [
    ("release", "0.0.1"),
    ("build", "long gone"),
    ("kernel", "set<3>"),
    ("target", "cpu"),
    ("language", "metal"),
    ("math_mode", "safe"),
    ("name", "set.metal"),
    ("directory", "/gone"),
    ("include_dir", "/gone/include"),
    (
        "source",
        "#include <n.h>\nconstant int c [[function_constant(0)]];\n"
        "template <int T> kernel void set(device int* x) { *x = N + M + c + T; }",
    ),
    ("header", pack([("name", "/gone/include/n.h"), ("text", "#define N 4000")])),
    ("define", pack([("name", "M"), ("text", "200")])),
    ("constant", pack([("name", "c"), ("int", struct.pack("<q", -10))])),
    ("from a later release", "is ignored"),
    ("code", "of no use now"),
]

WARPS = """
#include <factor.h>
constant int offset [[function_constant(0)]];
template <class T>
kernel void warps(device const T* x, device T* y, device atomic_int* count,
                  uint3 at [[thread_position_in_grid]], uint3 size [[threads_per_grid]],
                  uint index [[thread_index_in_threadgroup]]) {
  threadgroup T first;
  uint i = (at.z * size.y + at.y) * size.x + at.x;
  T own = x[i];
  if (index == 0) first = own;
  threadgroup_barrier(metal::mem_flags::mem_threadgroup);
  y[i] = metal::simd_sum(own) * FACTOR + first + offset + SHIFT;
  atomic_fetch_add_explicit(count, 1, metal::memory_order_relaxed);
}""".replace("atomic_int", "metal::atomic_int")

# Runs in a process that has no compiler.
LAUNCHES = """
import itertools, numpy as np, crosswarp as cw
kernel = cw.load("warps.cwb")["warps<int>"]
for threads, group in [((5000, 1, 1), (256, 1, 1)), ((1000, 1, 1), (96, 1, 1)),
                       ((70, 1, 1), (7, 1, 1)), ((32, 8, 1), (16, 4, 1)), ((35, 9, 1), (16, 4, 1)),
                       ((9, 7, 5), (4, 3, 4)), ((2048, 1, 1), (1024, 1, 1))]:
    x = np.random.default_rng(0).integers(100, size=threads[::-1], dtype=np.int32)
    expected = np.empty_like(x)
    for corner in itertools.product(*map(range, (0, 0, 0), x.shape, group[::-1])):
        box = tuple(slice(start, start + size) for start, size in zip(corner, group[::-1]))
        warp = np.arange(x[box].size) // 32
        sums = np.bincount(warp, x[box].ravel())[warp]
        expected[box] = sums.reshape(x[box].shape) * 3 + x[corner] + 20 + 500
    for y in (np.empty_like(x), x):
        count = np.zeros(1, np.int32)
        kernel(x, y, count, total_threads=threads, group_size=group)
        assert (y == expected).all() and count[0] == x.size, (threads, group)
huge = np.zeros(2**29 + 1, np.int32)
kernel(huge, huge, count, total_threads=2)
assert huge[:3].tolist() == [520, 520, 0]
try:
    kernel(x, y[0, 0, :5], count, total_threads=6)
except cw.KernelFault as fault:
    print(fault)
"""

FAMILY = """
__constant__ int step = 5;
__global__ void child(int* x) { atomicAdd(x, step); }
__global__ void parent(int* x, int depth) {
  printf("depth %d\\n", depth);
  for (int i = 0; i < 2; ++i) child<<<1, 32, 0, cudaStreamFireAndForget>>>(x);
  child<<<3, dim3(5, 20)>>>(x);
  if (depth > 0) parent<<<1, 1>>>(x, depth - 1);
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has warps.cwb, whose source is gone, and a copy of the build that lacks the compiler."""
    folder = tmp_path_factory.mktemp("bundles")
    (folder / "source").mkdir()
    (folder / "source/factor.h").write_text("#define FACTOR 3")
    (folder / "source/warps.metal").write_text(WARPS)
    Command().output(
        "compile source/warps.metal --kernel 'warps< int >' -I source -D SHIFT=500"
        " --constant offset=20 --group-size 16,4 --target cpu --target sm_89,sm_90a -o warps.cwb",
        cwd=folder,
        env=os.environ | {"CROSSWARP_CACHE_DIR": str(BUILD_DIR / "kernel-cache")},
    )
    shutil.rmtree(folder / "source")
    (folder / "lib").mkdir()
    shutil.copy(BUILD_DIR / "lib/libcrosswarp.so", folder / "lib")
    return folder


def without_compiler(folder, *command, **changes):
    variables = {
        "LD_PRELOAD": str(folder / "lib/libcrosswarp.so"),
        "CROSSWARP_CACHE_DIR": str(folder / "empty-cache"),
        "CROSSWARP_DEVICE": "cpu",
        "PYTHONPATH": str(Path(cw.__file__).parent.parent),
    }
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables | changes,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    return result.returncode, result.stdout


def run_without_compiler(folder, line, **changes):
    return without_compiler(folder, BUILD_DIR / "bin/crosswarp", "run", *line.split(), **changes)


ON_STAND_IN = {"LD_LIBRARY_PATH": str(BUILD_DIR / "tests/stand-in"), "CROSSWARP_DEVICE": "cuda"}
RUN_WARPS = "x=1,2 y=0,0 count=0 --total-threads 2 --print y"


def test_every_launch_runs_without_the_compiler(folder):
    status, printed = without_compiler(folder, sys.executable, "-c", LAUNCHES)
    assert status == 0, printed
    assert re.match(r"source/warps.metal:13:\d+: .* wrote y\[5\], but y has 5", printed)
    assert run_without_compiler(folder, f"warps.cwb {RUN_WARPS}") == (0, "y = 530, 530\n")
    status, printed = run_without_compiler(folder, f"{ROOT}/examples/softmax.metal --groups 1")
    assert (status, "the compiler could not be loaded" in printed) == (1, True)


def test_children_prints_and_variables_come_along(folder, crosswarp):
    Path("family.cu").write_text(FAMILY)
    crosswarp.output(f"compile family.cu --kernel parent --target cpu,sm_75 -o {folder}/family")
    line = "family x=0 depth=1 --groups 1 --group-size 1 --print x"
    assert run_without_compiler(folder, line) == (0, f"depth 1\ndepth 0\nx = {10 * 364}\n")
    assert run_without_compiler(folder, f"{line} step=1")[1].endswith(f"x = {2 * 364}\n")
    assert run_without_compiler(folder, line, **ON_STAND_IN)[1].endswith(f"x = {10 * 364}\n")


def test_its_ptx_runs_on_the_stand_in_driver_without_the_compiler(folder):
    for sizes in ("", "--group-size 1,1,65"):
        line = f"warps.cwb {RUN_WARPS.replace('threads 2', 'threads 1,1,2')} {sizes}"
        assert run_without_compiler(folder, line, **ON_STAND_IN) == (0, "y = 530, 530\n")


@pytest.mark.parametrize(("size", "compiles"), [("16,4", False), ("96", False), ("8,8", True)])
def test_the_compiler_is_used_only_to_avoid_slow_code(folder, crosswarp, size, compiles):
    crosswarp.output(
        f"run {folder}/warps.cwb x=zeros:768 y=zeros:768 count=0 --groups 1 --group-size {size}",
        env=os.environ | {"CROSSWARP_CACHE_DIR": "cache", "CROSSWARP_DEVICE": "cpu"},
    )
    assert Path("cache").exists() == compiles


def test_a_bundle_says_what_it_holds(folder):
    records = records_of(folder / "warps.cwb")
    assert seal(records) == (folder / "warps.cwb").read_bytes()
    assert [value for key, value in records if key == "target"] == [b"cpu", b"sm_90", b"sm_80"]
    assert set(re.findall(rb"\.target (\w+)", dict(records)["code"])) == {b"sm_80", b"sm_90"}
    features = {value.decode() for key, value in records if key == "cpu_feature"}
    flags = set(Path("/proc/cpuinfo").read_text().split())
    common = {"avx", "avx2", "fma", "f16c", "bmi2", "avx512f", "avx512vl", "sve", "atomics"}
    assert features & common == flags & common


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("build", "another", "was made by another build of Crosswarp"),
        ("cpu_feature", "warp_drive", "needs a processor with warp_drive"),
    ],
)
def test_code_that_cannot_run_here_is_rebuilt_or_refused(folder, crosswarp, key, value, reason):
    records = [record for record in records_of(folder / "warps.cwb") if record[0] != key]
    (folder / key).write_bytes(seal([*records, (key, value)]))
    assert crosswarp.output(f"run {folder / key} {RUN_WARPS}") == "y = 530, 530\n"
    status, printed = run_without_compiler(folder, f"{key} {RUN_WARPS}")
    assert (status, reason in printed, "hint: install" in printed) == (1, True, True), printed


def test_a_bundle_for_a_gpu_alone_says_so(folder, crosswarp):
    crosswarp.output(f"compile {folder}/warps.cwb --target sm_75 -o {folder}/gpu")
    assert "has code only for sm_75" in run_without_compiler(folder, f"gpu {RUN_WARPS}")[1]


def test_format_1_opens_and_pickles(tmp_path):
    (tmp_path / "old").write_bytes(seal(FORMAT_1))
    module = pickle.loads(pickle.dumps(cw.load(tmp_path / "old")))
    x = np.zeros(1, np.int32)
    module["set<3>"](x, total_threads=1)
    assert (module.kernel_names, x[0]) == (["set<3>"], 4193)
    with pytest.raises(cw.LaunchError, match="has no kernel 'set<4>'; it has: set<3>"):
        module["set<4>"]
    with pytest.raises(cw.LaunchError, match="compiled already"):
        cw.load(tmp_path / "old", defines={"M": 1})
    with pytest.raises(cw.LaunchError, match=r"only load\(\)"):
        cw.compile(seal(FORMAT_1))


def test_every_cut_and_every_damaged_byte_is_reported(tmp_path):
    whole = seal(FORMAT_1)
    cases = [(whole[:end], "is cut short") for end in range(1, len(whole))]
    cases += [
        (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], "is damaged")
        for at in range(len(whole))
    ]
    cases += [
        (whole + b"\n", "is damaged"),
        (seal(FORMAT_1, version=2), "has format 2, which needs a newer Crosswarp"),
        (seal(pack(FORMAT_1)[:-1]), "is damaged: a record runs past its end"),
        (seal(FORMAT_1[:4]), "is damaged: it has 0 records of 'language'"),
    ]
    for number, (contents, message) in enumerate(cases):
        file = tmp_path / str(number)
        file.write_bytes(contents)
        with pytest.raises(cw.LaunchError, match=f"the bundle '.*' {message}"):
            cw.load(file)


def test_a_failed_compile_leaves_the_old_bundle(crosswarp):
    Path("out").write_text("old")
    Path("two.metal").write_text(
        "kernel void good() {}\nkernel void bad(metal::texture2d<float> picture) {}"
    )
    assert "name the others with --kernel" in crosswarp.error("compile two.metal -o out", 1)
    assert (Path("out").read_text(), sorted(os.listdir())) == ("old", ["out", "two.metal"])
    crosswarp.output("compile two.metal --kernel good -o out")
    assert cw.load("out").kernel_names == ["good"]
