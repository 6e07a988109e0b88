"""A contender's process, which does some of the cases with the loops of c_loops.cpp."""

import ctypes
import os
from collections.abc import Callable
from functools import partial

import mlx.core as mx
import numpy as np

from bench.harness.python_worker import sample, serve
from bench.workloads.mlx_lm.cases import CASES
from bench.workloads.mlx_lm.worker import check

# By case: its function, and the sizes that this takes, given the inputs' shapes.
FUNCTIONS: dict[str, tuple[str, Callable[..., tuple[int, ...]]]] = {
    "gated_delta": ("gated_delta", lambda q, _k, v, *_: (q[1], q[2], v[2])),
    "ssm_batch": ("ssm", lambda x, *_: (x[0], x[2], x[3])),
    "bitnet": ("bitnet", lambda x, weights, _: (*x, 4 * weights[0])),
    "kl_loss": ("kl_loss", lambda q, _: q),
}


def bytes_of(array: mx.array) -> np.ndarray:
    """A copy that starts on a cache line."""
    memory = np.zeros(array.nbytes + 64, np.uint8)
    aligned = memory[-memory.ctypes.data % 64 :][: array.nbytes]
    aligned[:] = np.asarray(array.flatten().view(mx.uint8))
    return aligned


class Worker:
    def prepare_case(self, name: str) -> None:
        mx.random.seed(0)
        call = CASES[name]()
        assert isinstance(call, partial)
        references = call()
        function_name, sizes = FUNCTIONS[name]
        function = getattr(ctypes.CDLL(os.environ["BENCH_C_LOOPS"]), function_name)
        function.restype = None
        inputs = [bytes_of(array) for array in call.args]
        outputs = [bytes_of(mx.zeros_like(array)) for array in references]
        pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in inputs + outputs]
        self.run = partial(function, *pointers, *sizes(*(array.shape for array in call.args)))
        self.run()
        pairs = zip(outputs, references, strict=True)
        check([mx.array(output).view(like.dtype) for output, like in pairs], references)

    def sample(self, seconds: float, batch: int) -> list[float]:
        return sample(self.run, seconds, batch)


if __name__ == "__main__":
    serve(Worker())
