"""What a small cached call costs from Python, beside `np.add` with `out=` on the same 16 floats."""

import timeit
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from bench.harness.contenders import OURS, Contender, Session
from bench.harness.job import Output, random_floats
from bench.harness.rows import Entry, Ratio, Row, Table


class InProcess(Contender):
    """Timed in the benchmark's own process, whenever Crosswarp is: these calls start no threads."""

    @property
    def family(self) -> str:
        return OURS.family


FROM_PYTHON = InProcess("ours_python", "Crosswarp", program="")
NP_ADD = InProcess("np_add", "np.add", program="")
TIME_OVER_NP_ADD = Ratio("Time over np.add", FROM_PYTHON, NP_ADD)
PYTHON = Table("python", "Call from Python", [FROM_PYTHON, NP_ADD], [TIME_OVER_NP_ADD])

CALLS_PER_SAMPLE = 500
SAMPLES_PER_TURN = 40
BODY = "uint i = thread_position_in_grid.x; out[i] = T(a[i] + b[i]);"
SOURCE = """
kernel void add(device const float* a, device const float* b, device float* out,
                uint i [[thread_position_in_grid]]) { out[i] = a[i] + b[i]; }"""
LAUNCH = "add(a, b, out, total_threads=len(a))"
MAP = "cw.map('a + b', a=a, b=b, out=out)"
BODY_CALL = (
    "(out,) = add_body(inputs=[a, b], template=[('T', a.dtype)], grid=(a.size, 1, 1), "
    "threadgroup=(256, 1, 1), output_shapes=[a.shape], output_dtypes=[a.dtype])"
)


def kernels(session: Session) -> dict[str, Any]:
    cw = session.import_crosswarp()
    return {
        "cw": cw,
        "add": cw.compile(SOURCE)["add"],
        "add_body": cw.metal_kernel("add", ["a", "b"], ["out"], BODY),
    }


def enter(statement: str, session: Session, contender: Contender, _: ExitStack) -> Entry:
    a, b = random_floats((2, 16), 0, 1)
    expected = Output(a + b, np.float32)
    names: dict[str, Any] = {"np": np, "a": a, "b": b, "out": expected.before_launch()}
    if contender == NP_ADD:
        statement = "np.add(a, b, out=out)"
    else:
        names |= kernels(session)
    exec(statement, names)
    expected.check(names["out"])
    timer = timeit.Timer(statement, globals=names)
    return Entry(
        lambda: [s / CALLS_PER_SAMPLE for s in timer.repeat(SAMPLES_PER_TURN, CALLS_PER_SAMPLE)]
    )


ROWS = [
    Row("python_launch", "A module's kernel, in place", PYTHON, partial(enter, LAUNCH)),
    Row("python_body", "A body kernel, which allocates", PYTHON, partial(enter, BODY_CALL)),
    Row("python_map", "`map`, in place", PYTHON, partial(enter, MAP)),
]
