"""Every CUDA conformance kernel and example translates, or is refused for what Metal lacks.

The kernels and expressions are read from the suites, so a new one is covered with no change here.
"""

import functools
import re

import crosswarp as cw
import numpy as np
import pytest

from tests.cli.command import ROOT
from tests.translate.comparing import (
    LIBRARY,
    assert_expressions_alike,
    name_in_metal,
    results,
    translated,
)

FOLDERS = ("tests/cuda/kernels", "tests/cuda_lib/kernels", "tests/translate/kernels", "examples")
FILES = [
    file
    for folder in FOLDERS
    for file in sorted((ROOT / folder).glob("*.cu"))
    if "evaluate.cuh" not in file.read_text()
]
LAUNCHES = "cannot (launch another|call 'cuda)"

# All that Metal cannot express, and what each refusal says.
REFUSED = {
    "language.cu": {
        "jumps_may_pass_initialisers": "no goto",
        "doubles_keep_their_digits": "no double",
        "virtual_calls_on_a_known_object": "no virtual functions",
    },
    "parameters.cu": {
        "launch_combine": LAUNCHES,
        "launch_in_order": LAUNCHES,
    },
    "atomics.cu": {
        "in_device_memory<WideCells>": "no (double|64-bit atomic)",
        "in_group_memory<WideCells>": "no (double|64-bit atomic)",
    },
    "quicksort.cu": {"quicksort": LAUNCHES},
    "parent_and_children.cu": {"parent": LAUNCHES},
    "child_sized_by_occupancy.cu": {"parent": LAUNCHES},
}
# These have doubles, which they can do without.
NARROWED = {"parameters.cu", "types.cu"}
# This one ends in a fault, and Metal has no way to report one.
FAULTS = {"odd_tile"}
# By default a kernel runs as one group of 64 threads.
GROUP_SIZES = {"copies.cu": 128, "accumulate": 1}
# Other arguments are random.
VALUES = {"one": 1, "report": 0, "zeros": 0}
# The variables, which are buffers in Metal.
VARIABLES = {
    "a_sources_own_names_win": {"rank": [4]},
    "accumulate": {"weights": [1, 2, 3, 0, 0, 0], "factor": [0.5], "count": [100]},
}


def runs_as_cuda(module, name):
    try:
        module[name].info()
    except cw.CompileError:
        return False
    return True


def argument_for(parameter, values, seed):
    """The same values for both languages, in this parameter's type."""
    if parameter.dtype is None:
        is_array = parameter.kind == "array"
        return np.zeros(1024, np.uint8) if is_array else bytes(parameter.element_bytes)
    count = 1536 if parameter.kind == "array" else parameter.components
    given = values.get(parameter.name, np.random.default_rng(seed).integers(1, 9, count))
    given = np.resize(given, count)
    if (
        parameter.kind == "value"
        and count == 1
        and not isinstance(values.get(parameter.name), list)
    ):
        return bool(given[0]) if parameter.dtype == "bool" else given[0].item()
    return given.astype(parameter.dtype)


def run(kernel, values, group_size):
    parameters = [each for each in kernel.info().parameters if each.kind != "group_memory"]
    arguments = [argument_for(each, values, at) for at, each in enumerate(parameters)]
    return results(kernel, arguments, groups=1, group_size=group_size, shared_bytes=1024)


def assert_kernels_alike(original, translation, name, group_size):
    kernel = translation[name_in_metal(name)]
    count = len(original[name].info().parameters)
    variables = {each.name: [0] for each in kernel.info().parameters[count:]}
    expected = run(original[name], VALUES, group_size)
    got = run(kernel, VALUES | variables | VARIABLES.get(name, {}), group_size)
    assert len(got) >= len(expected)
    for got_array, expected_array in zip(got, expected, strict=False):
        np.testing.assert_allclose(got_array, expected_array, rtol=1e-6, err_msg=name)
    if count == 2 and original[name].info().parameters[0].name == "report":
        assert got[0][:2].tolist() == [1, 0], f"{name} failed the check on that line"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_kernels_give_the_originals_results(file):
    original = cw.load(file)
    names = [
        name
        for name in original.kernel_names
        if name not in REFUSED.get(file.name, {}) and runs_as_cuda(original, name)
    ]
    if not names:
        assert REFUSED[file.name].keys() == set(original.kernel_names)
        return
    translation = translated(file, kernels=names, narrow_double=file.name in NARROWED)
    for name in names:
        if name not in FAULTS:
            size = GROUP_SIZES.get(name, GROUP_SIZES.get(file.name, 64))
            assert_kernels_alike(original, translation, name, size)


@pytest.mark.parametrize(
    ("file", "name", "reason"),
    [
        pytest.param(file, name, reason, id=f"{file.stem}-{name}")
        for file in FILES
        for name, reason in REFUSED.get(file.name, {}).items()
    ],
)
def test_the_others_are_refused_at_their_lines(file, name, reason):
    with pytest.raises(cw.CompileError, match=rf"{file.name}:\d+.*{reason}.*; "):
        cw.translate(file, kernels=[name], narrow_double=file.name in NARROWED)


def test_kernels_within_the_suites_sources():
    text = "".join(file.read_text() for file in sorted(ROOT.glob("tests/cuda*/*_test.cpp")))
    found = re.findall(r'R"\((.*?)\)"|"((?:[^"\\\n]|\\.)*)"', text, re.DOTALL)
    compared = 0
    for source in {raw or plain.replace(r"\n", "\n") for raw, plain in found}:
        if "__global__" not in source or "#include" in source:
            continue
        try:
            original = cw.compile(source, language="cuda")
        except cw.CompileError:
            continue
        for name in original.kernel_names:
            if runs_as_cuda(original, name):
                assert_kernels_alike(original, translated(source, kernels=[name]), name, 1)
                compared += 1
    assert compared > 0


@functools.cache
def rows_of(suite):
    """The expressions in a suite's tables."""
    text = (ROOT / f"tests/cuda_lib/{suite}_test.cpp").read_text()
    return re.findall(r'\{"([^"]+)",\s+(?:OF|WORD|PARTS)\(', text)


def test_integer_expressions():
    x, y = np.random.default_rng(0).integers(0, 1 << 64, (2, 512), np.uint64)
    x[:5] = [0, 1, (1 << 64) - 1, 1 << 31, 0x80807F7F]
    assert_expressions_alike(LIBRARY / "integers.cu", rows_of("integer"), x, y, np.uint64)


GROUPS = re.findall(
    r'"(const [^"]* group = [^"]*)"', (ROOT / "tests/cuda_lib/cooperation_test.cpp").read_text()
)


@pytest.mark.parametrize("group", [";", *GROUPS])
def test_expressions_of_warps_and_groups(group):
    is_wide = "<64>" in group
    rows = [row for row in rows_of("cooperation") if ("group" in row) == (group != ";")]
    if is_wide:
        rows = [row for row in rows if not re.search(r"group\.(shfl_|ballot|match_)", row)]
    elif "labeled" in group:
        rows = [row for row in rows if "sum_repeatedly" not in row]
    random = np.random.default_rng(0)
    x, y = random.integers(-50, 50, 512, np.int32), random.integers(0, 4, 512, np.int32)
    file = LIBRARY / "cooperation.cu"
    assert_expressions_alike(file, rows, x, y, np.int64, narrow_double=True, GROUP=group)


OF_DOUBLES = re.compile(r"__d|double|cuC")
AS_FLOAT = {"REAL": "float", "RESULT": "float", "SUFFIX": "f"}


def test_maths_expressions():
    rows = [row for row in rows_of("maths") if not OF_DOUBLES.search(row)]
    x, y = np.random.default_rng(0).normal(0, 3, (2, 512)).astype(np.float32)
    assert_expressions_alike(LIBRARY / "reals.cu", rows, x, y, np.float32, 3e-5, **AS_FLOAT)


@pytest.mark.parametrize("narrow", [None, "half", "bfloat16"])
def test_expressions_that_round(narrow):
    rows = [
        row.replace("#", mode).replace("@", narrow or "")
        for row in rows_of("rounding")
        if not OF_DOUBLES.search(row) and bool(re.search(r"@|\b(h|pair)\b", row)) == bool(narrow)
        for mode in (("rn", "rz", "rd", "ru") if "#" in row else ("",))
    ]
    bits = "(1ll * __float_as_int(x) * __float_as_int(y) >> i % 64)"
    rows = [row.replace("bits", bits) for row in rows]
    random = np.random.default_rng(0)
    any_floats = random.integers(0, 1 << 32, (2, 1024), np.uint32).view(np.float32)
    x, y = np.hstack([any_floats, random.normal(0, 3, (2, 1024)).astype(np.float32)])
    x[:6], y[:6] = [0, 1, np.inf, 3e38, 1e-45, -2], [1, -1, 2, 3e38, 0.5, 0]
    defines = AS_FLOAT | ({"NARROW": f"__{narrow}".replace("__b", "__nv_b")} if narrow else {})
    assert_expressions_alike(LIBRARY / "reals.cu", rows, x, y, np.float32, **defines)
