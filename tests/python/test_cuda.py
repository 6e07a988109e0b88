"""What CUDA files add to a launch: variables, null pointers, structs of pointers, and prints."""

import contextlib
import io
import pickle
from collections import namedtuple

import crosswarp as cw
import numpy as np
import pytest

from tests.python.kernels import FILE, run_python

CUDA_FILE = FILE.with_suffix(".cu")
LINE = np.array((2, 1), [("slope", "f4"), ("offset", "i4")])


@pytest.fixture
def module():
    return cw.load(CUDA_FILE)


def weighed(kernel):
    x = np.ones(6, np.float32)
    kernel(x, groups=1, group_size=6)
    return x.tolist()


def test_text_is_cuda_when_it_is_called_so():
    x = np.zeros(2, np.int16)
    kernel = cw.compile(CUDA_FILE.read_text(), language="cuda")["fill<short, 7>"]
    kernel(x, groups=1, group_size=2)
    assert (x.tolist(), kernel.info().language) == ([7, 7], "cuda")


def test_variables_are_typed_and_shaped_and_start_as_written(module):
    assert sorted(module.variable_names) == ["calls", "last", "line", "weights"]
    weights, calls = module.variable("weights"), module.variable("calls")
    assert (weights.dtype, weights.tolist()) == ("float32", [[1, 2, 3], [4, 0, 0]])
    assert (calls.dtype, calls.tolist(), module.variable("last").tolist()) == ("uint32", 10, [0, 0])
    assert np.asarray(module.variable("line")).tobytes() == LINE.tobytes()
    info = module["weigh"].info()
    assert [parameter.name for parameter in info.parameters] == ["x"]
    assert {variable.name for variable in info.variables} == set(module.variable_names)
    with pytest.raises(cw.LaunchError, match=r"no __device__ .* 'weight'; it has: .*weights"):
        module.variable("weight")


def test_host_and_kernel_share_the_variables_of_one_load(module):
    other = cw.load(CUDA_FILE)
    np.asarray(module.variable("weights"))[:, 0] = 7
    assert weighed(module["weigh"]) == weighed(module["weigh"]) == [8, 3, 4, 8, 1, 1]
    assert module.variable("last").tolist() == [8, 12]
    assert weighed(other["weigh"]) == [2, 3, 4, 5, 1, 1]
    assert other.variable("calls").tolist() == 11


def test_a_pickle_holds_a_copy_of_the_variables(module):
    np.asarray(module.variable("weights"))[...] = 5
    again, kernel = pickle.loads(pickle.dumps((module, module["weigh"])))
    assert weighed(kernel) == [6] * 6
    assert (again.variable("calls").tolist(), module.variable("calls").tolist()) == (11, 10)


def test_none_is_a_null_pointer_and_whole_blocks_run(module):
    x, count = np.zeros(3), np.zeros(1, np.int32)
    module["add_bias"](x, None, count, 3, total_threads=3, group_size=32)
    module["add_bias"](x, np.arange(3.0), None, 3, total_threads=3, group_size=32)
    assert (x.tolist(), count[0]) == ([100, 101, 102], 32)


@pytest.mark.cpu_only("only the CPU checks a kernel's accesses")
def test_a_write_through_a_null_pointer_is_a_fault(module):
    with pytest.raises(cw.KernelFault, match="x has 0 elements"):
        module["add_bias"](None, None, None, 3, total_threads=3, group_size=32)


@pytest.mark.cpu_only("only the CPU checks a kernel's accesses")
def test_dynamic_shared_memory_may_be_left_out_only_if_unused(module):
    x, reverse = np.arange(4, dtype=np.int32), module["reverse"]
    reverse(x, False, groups=1, group_size=4)
    reverse(x, True, groups=1, group_size=4, shared_bytes=16)
    assert x.tolist() == [3, 2, 1, 0]
    with pytest.raises(cw.KernelFault, match="`extern __shared__` memory, but shared_bytes is 0"):
        reverse(x, True, groups=1, group_size=4)


Matrix = namedtuple("Matrix", "elements width")


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ((LINE, 2, x, 10), {}),
        lambda x: ((LINE.tobytes(), (2, x), 10), {}),
        lambda x: ((LINE[()], {"elements": x, "width": 2}), {"shift": 10}),
        lambda x: ((LINE,), {"shift": 10, "m": Matrix(x, 2)}),
        lambda x: ((LINE,), {"shift": 10, "m.width": 2, "m.elements": x}),
    ],
)
def test_a_struct_with_pointers_is_given_whole_or_by_member(module, call):
    x = np.zeros(3, np.float32)
    arguments, named = call(x)
    module["apply"](*arguments, **named, groups=1, group_size=4)
    assert x.tolist() == [11, 13, 0]


def test_structs_nest(module):
    x = np.zeros(1, np.float32)
    module["combine"]({"left": (3, x), "rows": ([10], [2])}, groups=1, group_size=1)
    assert x[0] == 32


X, INTS = np.zeros(4, np.float32), np.zeros(4, np.int32)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("apply", (LINE, {"width": 2}, 0), {}, r"struct 'm' expects .* \(width, elements\)"),
        ("apply", (LINE, (2, X, 0), 0), {}, "struct 'm' expects"),
        ("apply", (LINE, (2, INTS), 0), {}, "'m.elements' .* array of float32"),
        ("apply", (LINE,), {"m": (2, X), "m.width": 2}, "'m.width' was given twice"),
        ("apply", (bytes(12), (2, X), 0), {}, "expects 8 bytes, but got 12"),
        ("apply", (LINE, (2, X), X), {}, "'shift' .* expects a number"),
        ("apply", (LINE, (2, X), None), {}, "'shift' expects"),
        ("reverse", (INTS, True, 16), {}, "takes 2 arguments .* but got 3"),
        ("reverse", (INTS, True), {"shared_bytes": 1 << 30}, "its dynamic shared memory may"),
        ("reverse", (INTS, True), {"block": 4}, "hint: .* group_size"),
        ("weigh", (X, X), {}, r"takes 1 argument \(float ?\* x\)"),
    ],
)
def test_a_wrong_call_is_refused(module, name, arguments, options, message):
    with pytest.raises(cw.LaunchError, match=message):
        module[name](*arguments, **options, groups=1, group_size=1)


def say(module, text, number):
    module["say"](text + b"\0", number, groups=1, group_size=1)


def test_prints_keep_their_place_among_pythons(module, capsys):
    print("before", end=" ")
    say(module, "café".encode(), 1)
    print("between")
    say(module, b"\xff", 2)
    assert capsys.readouterr().out == "before café 1\nbetween\n\\xff 2\n"


def test_prints_follow_a_redirection_and_suit_its_encoding(module):
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    with contextlib.redirect_stdout(stream):
        say(module, "é".encode(), 1)
    assert stream.buffer.getvalue() == b"\\xe9 1\n"
    with contextlib.redirect_stdout(None):
        say(module, b"unheard", 1)
    stream.close()
    with contextlib.redirect_stdout(stream), pytest.raises(ValueError, match="closed file"):
        say(module, b"lost", 1)


def test_prints_are_out_of_the_process_when_the_launch_returns():
    script = f"""
        import os
        print("first")
        cw.load({str(CUDA_FILE)!r})["say"](b"second\\0", 2, groups=1, group_size=1)
        os._exit(0)
    """
    assert run_python(script) == "first\nsecond 2"
