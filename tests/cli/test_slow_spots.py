"""`crosswarp info` names the lines that the CPU cannot run as plain vector code."""

import json
import re
from pathlib import Path

from tests.cli.command import Command

SOURCE = Path(__file__).with_name("slow_spots.metal")


def spots(crosswarp: Command, arguments: str) -> list[tuple[int, str, str | None]]:
    return [
        (int(spot["location"].split(":")[-2]), spot["kind"], spot["array"])
        for kernel in json.loads(crosswarp.output(f"info {arguments} --json"))
        for spot in kernel["slow_spots"]
    ]


def test_the_marked_lines_are_named_once_and_no_others(crosswarp: Command) -> None:
    marks = [
        (number, mark[1], mark[2])
        for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
        if (mark := re.search(r"; +// (\w+)(?: (\w+))?$", line))
    ]
    assert sorted(spots(crosswarp, f"'{SOURCE}'")) == marks


def test_the_text_gives_the_place_and_a_hint(crosswarp: Command) -> None:
    text = crosswarp.output(f"info '{SOURCE}' --kernel permutes --kernel streams")
    assert re.search(r"metal:12:\d+: gather: .*'x'.*\n +hint: let neighbouring threads read", text)
    assert re.search(r"slow on the CPU, in groups of \d+,1,1: nothing\n", text)


def test_the_group_size_decides_which_threads_are_neighbours(crosswarp: Command) -> None:
    found = spots(crosswarp, f"'{SOURCE}' --kernel walks_columns --group-size 1,64")
    assert [(kind, array) for _, kind, array in found] == [("scatter", "y")]
    assert "1024" in crosswarp.error(f"info '{SOURCE}' --group-size 64,64")


def test_a_cuda_kernels_own_array_gets_its_own_hint(crosswarp: Command) -> None:
    Path("modes.cu").write_text(
        "__global__ void count(const int* x, int* y, int n) {\n"
        "  int counts[64] = {};\n"
        "  for (int j = 0; j < n; j++) counts[x[j * 1024 + threadIdx.x] & 63]++;\n"
        "  y[threadIdx.x] = counts[n & 63];\n"
        "}\n"
    )
    assert [spot[:2] for spot in spots(crosswarp, "modes.cu")] == [(3, "gather"), (3, "scatter")]
    assert "index a thread's own array by constants" in crosswarp.output("info modes.cu")
