"""Prints four squares, then the loaded libraries that are Crosswarp's or LLVM's. Needs no NumPy."""

import array
import re
from pathlib import Path

import crosswarp as cw

module = cw.compile(
    "kernel void square(device float* x, uint i [[thread_position_in_grid]]) { x[i] *= x[i]; }"
)
x = array.array("f", [1, 2, 3, 4])
module["square"](x, total_threads=len(x))
print(x.tolist())

maps = Path("/proc/self/maps").read_text()
print(*set(re.findall(r" (/.*/lib(?:crosswarp|LLVM|clang)[^/\n]*)$", maps, re.MULTILINE)), sep="\n")
