"""The command on CUDA files."""

import json

import numpy as np
import pytest

from tests.cli.command import PLACES, Command

WEIGH = "run CUDA --kernel weigh x=1,1,1,1,1,1 --groups 1 --group-size 6"
SAY = "run CUDA --kernel say text=104,105,0 number=7 --groups 1 --group-size 1"
ADD_BIAS = "run CUDA --kernel add_bias x=1,2 bias=null count=null --total-threads 2"


def test_variables_are_set_printed_and_saved(crosswarp: Command) -> None:
    np.save("line.npy", np.array((0, 100), [("slope", "f4"), ("offset", "i4")]))
    printed = crosswarp.output(
        f"{WEIGH} weights=7,8 line=line.npy --print x,calls --time"
        " --save weights=w.npy --save line=saved.npy"
    )
    assert printed.startswith("x = 107, 108, 103, 104, 100, 100\ncalls = 11\ntime: ")
    assert np.load("w.npy").tolist() == [[7, 8, 3], [4, 0, 0]]
    assert np.load("saved.npy")["offset"].tolist() == [100]


def test_null_pointers_and_members_of_structs(crosswarp: Command) -> None:
    assert crosswarp.output(f"{ADD_BIAS} n=2 --print x") == "x = 101, 102\n"
    line = "run CUDA --kernel apply by=zeros:1 m.width=1 m.elements=9,9 shift=5 --groups 1"
    assert crosswarp.output(f"{line} --print m.elements") == "m.elements = 5, 9\n"


def test_a_kernel_prints_once_and_never_into_a_saved_array(crosswarp: Command) -> None:
    assert crosswarp.output(f"{SAY} --time --print number").startswith("hi 7\nnumber = 7\ntime")
    with open("number.npy", "wb") as file:
        assert crosswarp.run(f"{SAY} --save number=-", stdout=file).stderr == "hi 7\n"
    assert np.load("number.npy") == 7


def test_info_lists_variables_and_takes_a_language(crosswarp: Command) -> None:
    source = PLACES["CUDA"].read_text()
    line = "info /dev/stdin --language cuda --kernel weigh"
    (kernel,) = json.loads(crosswarp.output(f"{line} --json", input=source))
    assert (kernel["language"], len(kernel["parameters"])) == ("cuda", 1)
    written = {variable["name"]: variable["written"] for variable in kernel["variables"]}
    assert written == {"weights": False, "line": False, "calls": True, "last": True}
    assert "  variables:\n" in crosswarp.output(line, input=source)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"{WEIGH} weights=iota:7", "the variable has 6 elements, but got 7"),
        (f"{WEIGH} weight=1", "and it uses the variables:"),
        (f"{ADD_BIAS} n=null", "only a pointer can be null"),
        (f"{ADD_BIAS} n=2 --print bias", "'bias' is null"),
        ("info CUDA --language opencl", "expected metal or cuda"),
    ],
)
def test_wrong_call_is_refused(crosswarp: Command, line: str, expected: str) -> None:
    assert expected in crosswarp.error(line)
