"""The kernels that these tests share."""

import functools
import math
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import crosswarp as cw

FILE = Path(__file__).with_name("kernels.metal")
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float16", "bfloat16", "float32", "complex64"]

_COPY = "uint i = thread_position_in_grid.x; out[i] = inp[i];"
copy_body = cw.metal_kernel("copy", ["inp"], ["out"], _COPY)


@functools.cache
def kernel(name):
    return cw.load(FILE)[name]


def copied(value, shape=None, dtype=None, **changes):
    """The value, after a trip through a body kernel."""
    shape = tuple(value.shape) if shape is None else shape
    call = {
        "inputs": [value],
        "grid": (math.prod(shape), 1, 1),
        "threadgroup": (32, 1, 1),
        "output_shapes": [shape],
        "output_dtypes": [value.dtype if dtype is None else dtype],
    }
    (out,) = copy_body(**call | changes)
    return out


def copied_scalar(value, dtype):
    body = cw.metal_kernel("scalar", ["inp"], ["out", "size"], "*out = inp; *size = sizeof inp;")
    return body(
        inputs=[value], grid=1, threadgroup=1, output_shapes=[(), ()], output_dtypes=[dtype, "int8"]
    )


def run_python(script, before="", **variables):
    """Runs a script in a new interpreter, with `cw`, `np` and `module`, and gives its output."""
    start = f"import crosswarp as cw, numpy as np\nmodule = cw.load({str(FILE)!r})\n"
    paths = [str(Path(cw.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    result = subprocess.run(
        [sys.executable, "-c", f"{before}\n{start}{textwrap.dedent(script)}"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))} | variables,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()
